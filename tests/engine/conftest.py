import pytest

from chat.engine.agents.registry import agents
from chat.engine.runs.journal import PostgresJournal
from tests.engine.workshop import stepped_commit


@pytest.fixture
def agent(settings, monkeypatch):
    """The workshop agent. A test may set attributes on it, and may use `Stepper`."""
    settings.JOURNEY_AGENTS = [*settings.JOURNEY_AGENTS, "tests.engine.workshop.Workshop"]
    monkeypatch.setattr(PostgresJournal, "commit", stepped_commit)
    workshop = agents()["workshop"]
    yield workshop
    if workshop.hold:
        workshop.hold.release()
    vars(workshop).clear()
    workshop.__init__()


@pytest.fixture
def talk(claude, agent, start_chat):
    return start_chat("workshop")
