"""Fixtures for pytest-django. Name this module in `pytest_plugins`. See docs/testing.md."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from chat.testing.scripted import ScriptedModel

if TYPE_CHECKING:
    from chat.testing.talk import Talk


@pytest.fixture
def model(monkeypatch: pytest.MonkeyPatch, settings: Any, transactional_db: None) -> Iterator[ScriptedModel]:
    """Stands in for every provider, inside any middleware. A request that it refuses fails the test."""
    scripted = ScriptedModel()
    monkeypatch.setattr("chat.engine.providers.registry.get_model", lambda *_: scripted)
    settings.JOURNEY_RETRY_SECONDS, settings.JOURNEY_TITLE_MODEL = 0.001, "none"
    yield scripted
    if scripted.rejections:
        pytest.fail("\n".join(scripted.rejections), pytrace=False)


@pytest.fixture
def talk_to(model: ScriptedModel) -> Callable[..., "Talk"]:
    from chat.engine.access.visitors import Visitor
    from chat.engine.commands.starting import start_conversation
    from chat.testing.talk import Talk

    def start(agent: str, user: Any, **options: Any) -> Talk:
        visitor = Visitor(user)
        return Talk(visitor, start_conversation(visitor, agent_name=agent, options=options))

    return start
