"""Other tests rely on the browser fixtures to fail them, so this checks that they do."""

import os
import re
import subprocess
import sys

from tests.support.server import ROOT

SAMPLE = """
import asyncio

def test_clean(page):
    page.set_content("<p>Fine</p>")

async def test_async_after_a_browser_test():
    await asyncio.sleep(0)

def test_script_error(page):
    page.set_content("<script>missing()</script>")

def test_violation(page):
    policy = '''<meta http-equiv="Content-Security-Policy" content="default-src 'self'">'''
    with page.expect_console_message():
        page.set_content(policy + "<p style='color: red'>Inline</p>")
"""


def run_sample(tmp_path, **env):
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.browser", "--asyncio-mode=auto", "-rE"]
    env = {**os.environ, "PYTHONPATH": str(ROOT), **env}
    return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout


def test_script_errors_and_policy_violations_fail_a_test_and_async_tests_still_run(tmp_path, _browser):
    output = run_sample(tmp_path)
    assert re.findall(r"ERROR \S+::(\w+)", output) == ["test_script_error", "test_violation"]
    assert "4 passed" in output


def test_a_missing_browser_is_a_loud_skip_but_a_failure_in_ci(tmp_path):
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    assert "3 BROWSER TESTS DID NOT RUN" in run_sample(tmp_path, CI="", **nowhere)
    assert "3 errors" in run_sample(tmp_path, CI="true", **nowhere)
