"""Node's packages, installed outside the checkout."""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

NO_NODE = "No Node: install nodejs and npm."


def npm_install(*packages):
    """Returns the folder that has them in its `node_modules`."""
    if not (shutil.which("node") and shutil.which("npm")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(NO_NODE)
    folder = Path.home() / ".cache/journey/node" / re.sub(r"[^\w.]+", "-", " ".join(packages))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder]
            subprocess.run(["npm", "install", *options, *packages], check=True)
            (folder / "installed").touch()
    return folder
