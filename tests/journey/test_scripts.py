"""bin/run in a checkout of its own, whose uv and manage.py only report how they were called."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import ROOT

REPORT = "import json, os, sys; print(json.dumps({'pid': os.getpid(), 'arguments': sys.argv[1:]}))"


@pytest.fixture
def checkout(tmp_path):
    checkout = tmp_path / "a checkout"
    shutil.copytree(ROOT / "bin", checkout / "bin")
    (checkout / "pyproject.toml").touch()
    (checkout / "constraints.txt").touch()
    (checkout / "manage.py").write_text(REPORT)

    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ["dirname", "readlink"]:
        (tools / name).symlink_to(shutil.which(name))
    (tools / "python3").symlink_to(Path(sys.executable).resolve())
    write_script(tools / "uv", f'echo "$*" >> "{tmp_path}/installs"')
    return checkout


def write_script(path, line):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


def start(checkout, *arguments):
    # The new .venv is empty, so it borrows this one's packages.
    env = {
        **os.environ,
        "PATH": str(checkout.parent / "tools"),
        "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]),
    }
    env["DATABASE_URL"] = "postgres:///never-opened"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([checkout / "bin" / "run", *arguments], cwd="/", env=env, text=True, **pipes)


def installs(checkout):
    return (checkout.parent / "installs").read_text().splitlines()


def test_it_becomes_the_server_from_any_folder(checkout):
    process = start(checkout, "--port", "9")
    assert json.loads(process.communicate()[0]) == {"pid": process.pid, "arguments": ["serve", "--port", "9"]}


def test_it_installs_once_and_again_only_when_the_pins_change(checkout):
    for process in [start(checkout), start(checkout)]:
        process.communicate()
    assert start(checkout).communicate()[1] == ""
    [install] = installs(checkout)
    assert install.endswith("--constraint constraints.txt --editable .")

    (checkout / "constraints.txt").write_text("django==5.2")
    start(checkout).communicate()
    assert len(installs(checkout)) == 2


def test_a_failed_install_starts_nothing_and_is_tried_again(checkout):
    write_script(checkout.parent / "tools" / "uv", "echo No such package; exit 1")
    for _ in range(2):
        stdout, stderr = start(checkout).communicate()
        assert stdout == ""
        assert "No such package\nCould not install" in stderr


def test_it_says_so_when_no_python_is_new_enough(checkout):
    write_script(checkout.parent / "tools" / "python3", "exit 1")
    process = start(checkout)
    assert "needs Python 3.11 or newer" in process.communicate()[1]
    assert process.returncode == 1
