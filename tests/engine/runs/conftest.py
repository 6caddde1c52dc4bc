import pytest

from chat.engine.runs import worker
from tests.support.jobs import running_on


@pytest.fixture
def working(worker_loop):
    """Runs Journey's real worker while a `with working():` block lasts."""
    return lambda: running_on(worker_loop, worker.work)
