import pytest

from tests.web.views.people import signed_in
from tests.web.views.world import World


@pytest.fixture
def no_waiting(monkeypatch):
    """For POSTs without htmx, which would wait for a run that no worker takes."""
    monkeypatch.setattr("chat.web.views.waiting.WAIT_SECONDS", 0)


@pytest.fixture
def owner(transactional_db):
    return signed_in()


@pytest.fixture
def world(worker_loop, claude, owner):
    return World(worker_loop, claude, owner)
