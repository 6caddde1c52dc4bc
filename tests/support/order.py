"""The order in which workers take files.

By default xdist sorts files by their number of tests, and `pyproject.toml` turns that off. It scatters the
browser tests, so that their shared servers start again for most files, and leaves some long files until last.
"""

import pytest

# The tests of processes mostly wait, so they run beside those of views, which keep a core busy.
SLOW_FOLDERS = ["tests/web/views/", "tests/processes/", "tests/docs/", "tests/journey/", "tests/browser/"]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def place(item):
        return [not item.nodeid.startswith(folder) for folder in SLOW_FOLDERS]

    items.sort(key=place)
