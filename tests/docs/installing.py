"""A folder with a new environment, which has Journey's built wheel and nothing of this checkout."""

import os
import re
import subprocess
import sys

from hatchling.builders.wheel import WheelBuilder
from uv import find_uv_bin

from tests.support.server import ROOT


class Installed:
    def __init__(self, folder, *packages, extras=""):
        self.folder, self.python = folder, folder / "env/bin/python"
        self.env = {
            name: value for name, value in os.environ.items() if not re.match("DJANGO|JOURNEY|PYT", name)
        }
        [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder / "dist"), versions=["standard"])
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
        install = [find_uv_bin(), "pip", "install", "--python", self.python]
        subprocess.run(
            [*install, "--constraint", ROOT / "constraints.txt", wheel + extras, *packages], check=True
        )

    def run(self, *arguments, succeeds=True):
        result = subprocess.run(
            [self.python, *arguments], cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        return result.stdout + result.stderr
