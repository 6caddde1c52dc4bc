import sys
import uuid
from types import SimpleNamespace

import pytest


@pytest.fixture
def add_agent(settings, monkeypatch):
    """Lists an agent's class in JOURNEY_AGENTS, though it is in no module that can be imported."""

    def add(agent):
        module = f"example_{uuid.uuid4().hex}"  # Agents are cached by their paths.
        monkeypatch.setitem(sys.modules, module, SimpleNamespace(Agent=agent))
        settings.JOURNEY_AGENTS = [*settings.JOURNEY_AGENTS, f"{module}.Agent"]

    return add
