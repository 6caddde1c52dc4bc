"""Fixtures for pytest-django. Name this module in `pytest_plugins`. See docs/developers/testing.md."""

import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pytest

from chat.testing.scripted import ScriptedModel

if TYPE_CHECKING:
    from chat.testing.talk import Talk

_TALKS = pytest.StashKey["list[Talk]"]()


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
def guided(model: ScriptedModel, monkeypatch: pytest.MonkeyPatch) -> None:
    """Takes the model away, as if there were no key, so that an interview asks its questions as written."""
    monkeypatch.setattr("chat.engine.providers.registry.get_model", lambda *_: None)


@pytest.fixture
def talk_to(model: ScriptedModel, request: pytest.FixtureRequest) -> Iterator[Callable[..., "Talk"]]:
    """Starts a talk with an agent, or joins a `Chat` that the project's code has started, as its person."""
    from django.contrib.auth.models import AnonymousUser

    from chat import conversations
    from chat.engine.commands.guests import let_in
    from chat.testing.talk import Talk

    talks: list[Talk] = request.node.stash.setdefault(_TALKS, [])

    def start(agent: "str | conversations.Chat", user: Any = None, **options: Any) -> Talk:
        visitor = conversations.Visitor(user or AnonymousUser(), guest=uuid.uuid4().hex)
        is_new = not isinstance(agent, conversations.Chat)
        chat = (
            conversations.start(agent, options=options, visitor=visitor) if isinstance(agent, str) else agent
        )
        conversation = conversations.Conversation.objects.get(pk=chat.id)
        if not is_new:
            let_in(visitor, chat.id)
            visitor = conversations.Visitor(user or conversation.user or AnonymousUser(), visitor.guest)
        talks.append(Talk(visitor, conversation))
        return talks[-1]

    yield start
    for talk in talks:
        talk.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Prints the conversations of a test that fails."""
    report = yield
    if report.failed and report.when == "call":
        for talk in item.stash.get(_TALKS, []):
            with suppress(Exception):  # It may have been deleted, and the failure matters more.
                report.sections.append((f"Conversation with {talk.chat.agent}", talk.describe()))
    return report
