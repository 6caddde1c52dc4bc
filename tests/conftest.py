import gc
import os
from pathlib import Path

gc.set_threshold(20_000, 10, 10)  # As the `journey` command does.

pytest_plugins = [
    "chat.testing.plugin",
    "tests.support.openai_stand_in",
    "tests.support.database",
    "tests.support.server",
    "tests.support.browser",
    "tests.support.talk",
    "tests.support.spans",
    "tests.support.receivers",
]


def pytest_xdist_auto_num_workers(config):
    """Picks the number of workers. Each takes seconds to start, so a few files get none."""
    asked = [Path(argument.partition("::")[0]) for argument in config.args]
    files = sum(len(list(path.rglob("test_*.py"))) if path.is_dir() else 1 for path in asked)
    cores = os.cpu_count()
    # The whole suite gets more workers than cores, since its tests of outages mostly wait.
    return 0 if files < 3 else min(2 * cores if files > 100 else cores, files, 8)
