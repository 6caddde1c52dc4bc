"""A real Chromium or Firefox. `page` is one visitor; each `new_page(**context_options)` is another."""

import asyncio
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.support.node import NO_NODE

NO_CHROMIUM = "No Chromium: install it, or run `.venv/bin/playwright install chromium`."
PATIENCE_MILLISECONDS = 15_000
# Firefox reports these as errors of the page. Chromium keeps them to itself.
FIREFOX_NOTICES = re.compile(r"can’t establish a connection|/favicon\.ico|Cookie “\w+” has been rejected")


def pytest_addoption(parser):
    parser.addoption("--firefox", action="store_true", help="Run browser tests in the Firefox on PATH.")


def chromium_only(why_not_in_firefox):
    return pytest.mark.skipif("config.option.firefox", reason=why_not_in_firefox)


def find_chromium(playwright):
    # The headless shell takes far less CPU for each new visitor.
    names = [
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
        playwright.chromium.executable_path,
    ]
    return next((Path(path) for name in names if (path := shutil.which(name))), None)


def launch_chromium(playwright):
    if not (executable := find_chromium(playwright)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(NO_CHROMIUM)
    return playwright.chromium.launch(executable_path=executable)


def launch_firefox(playwright):
    """Drives an ordinary Firefox over WebDriver BiDi, in place of Playwright's patched build."""
    executable = shutil.which("firefox") or pytest.fail("There is no `firefox` on PATH.")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=executable)


@contextmanager
def playwright_running(loop):
    """Playwright's sync API leaves its loop marked as running, which would break async tests. So the mark
    is on only while a browser test runs, and for that long Django is told that the ORM is safe to use."""
    asyncio._set_running_loop(loop)
    try:
        with mock.patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"):
            try:
                yield
            finally:
                connections.close_all()  # Under a running loop, Django keeps a separate connection.
    finally:
        asyncio._set_running_loop(None)


@pytest.fixture(scope="session")
def _browser(pytestconfig):
    playwright = sync_playwright().start()
    loop = asyncio.get_running_loop()
    try:
        with playwright_running(loop):
            browser = (launch_firefox if pytestconfig.option.firefox else launch_chromium)(playwright)
        expect.set_options(timeout=PATIENCE_MILLISECONDS)
        yield browser, loop
    finally:
        with playwright_running(loop):
            playwright.stop()


@pytest.fixture
def new_page(_browser):
    """An uncaught script error or a CSP violation, on any tab of any visitor, fails the test."""
    browser, loop = _browser
    problems = []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def open_page(**context_options):
        if context_options.get("java_script_enabled") is False and browser.browser_type.name == "firefox":
            pytest.skip("Playwright cannot turn JavaScript off.")
        context = browser.new_context(**context_options)
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.on("weberror", lambda event: problems.append(event.error.stack or event.error.message))
        context.on("console", note_violation)
        return context.new_page()

    with playwright_running(loop):
        yield open_page
        for context in browser.contexts:
            context.close()
    if problems := [problem for problem in problems if not FIREFOX_NOTICES.search(problem)]:
        pytest.fail("The browser reported:\n" + "\n".join(problems), pytrace=False)


@pytest.fixture
def page(new_page):
    return new_page()


def pytest_terminal_summary(terminalreporter):
    for kind, reason in [("BROWSER", NO_CHROMIUM), ("NODE", NO_NODE)]:
        skipped = [
            report for report in terminalreporter.stats.get("skipped", []) if reason in str(report.longrepr)
        ]
        if skipped:
            terminalreporter.section(f"{len(skipped)} {kind} TESTS DID NOT RUN", "!", red=True, bold=True)
            terminalreporter.line(reason)
