"""A conversation as a project's own code starts it, speaks in it and reads it."""

from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from asgiref.sync import sync_to_async
from django.db import connection
from django.urls import reverse
from pydantic import BaseModel

from chat.conf import setting
from chat.conversations.messages import Message, read_messages
from chat.engine.access.visitors import Visitor, not_found
from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.registry import agent_of
from chat.engine.commands import handover, starting
from chat.engine.commands.posts import add_post
from chat.engine.commands.turns import add_input
from chat.engine.events.announcing import announce
from chat.engine.transcript.locking import find_conversation, locked, snapshot
from chat.models import Conversation
from chat.web.passes import link_path

P = ParamSpec("P")
T = TypeVar("T")


def asynchronous(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Returns the async twin of a function. Like the async ORM, it joins a transaction that is open."""

    def work(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        finally:
            # Outside a request, nothing else would give the connection back to the pool.
            if not connection.in_atomic_block:
                connection.close_if_unusable_or_obsolete()

    async def twin(*args: P.args, **kwargs: P.kwargs) -> T:
        return await sync_to_async(work)(*args, **kwargs)

    twin.__doc__ = function.__doc__
    return twin


@dataclass(frozen=True)
class Chat:
    """A handle on one conversation. It holds nothing that can change, so it is never stale.

    Each method that changes it joins the caller's transaction, and returns without waiting for a reply.
    """

    id: UUID
    agent: str
    _context: Context = field(compare=False, repr=False)

    @property
    def options(self) -> Any:
        """An instance of the agent's `Options`."""
        return self._context.options

    @property
    def url(self) -> str:
        """The path of its page, for someone who already has the right to read it."""
        return reverse("chat:conversation", args=[self.id])

    def link(self, *, days: float = 7) -> str:
        """Returns an address that lets whoever has it in as the guest. A user's chat asks them to sign in."""
        return str(setting("JOURNEY_URL") or "") + link_path(self.id, days=days)

    def messages(self) -> list[Message]:
        """Returns what the page shows, oldest first."""
        with snapshot(self.id) as conversation:
            return read_messages(conversation)

    def send(self, text: str, *, key: str = "") -> None:
        """Speaks as the person, and the agent replies. A repeat with the same `key` and text does nothing."""
        with self._changing() as conversation:
            add_input(conversation, text=text, key=key)

    def post(self, text: str, *, key: str = "") -> None:
        """Shows the project's own message, in Markdown, with no model call. A `key` is posted only once."""
        with self._changing() as conversation:
            add_post(conversation, "site", text, key=key)

    def notify(self, text: str, *, key: str = "") -> None:
        """Tells the agent of an event, unseen by the person, and gives it a turn. A `key` is told once."""
        with self._changing() as conversation:
            add_post(conversation, "event", text, key=key)

    def hand_to_staff(self, reason: str = "") -> None:
        """Pauses the model until staff hand the chat back. Only they see the reason."""
        with self._changing() as conversation:
            handover.hand_over(conversation, reason)

    def hand_back(self) -> None:
        with self._changing() as conversation:
            handover.end_handover(conversation)

    amessages = asynchronous(messages)
    asend = asynchronous(send)
    apost = asynchronous(post)
    anotify = asynchronous(notify)
    ahand_to_staff = asynchronous(hand_to_staff)
    ahand_back = asynchronous(hand_back)

    @contextmanager
    def _changing(self) -> Iterator[Conversation]:
        with locked(self.id) as conversation:
            yield conversation
            announce(conversation)


def start(
    agent: str | type[Agent] | Agent,
    user: Any = None,
    options: Mapping[str, Any] | BaseModel | None = None,
    key: str | None = None,
    *,
    visitor: Visitor | None = None,
    time_zone: str = "",
) -> Chat:
    """Starts a chat, or returns the agent's one with this `key`. Without a user, it is a guest's.

    A view that starts one for whoever asks passes its `visitor` in place of a user and a key. The chat is
    then that browser's or account's, and counts against the limit on starts.
    """
    name = agent if isinstance(agent, str) else agent.name
    given = options.model_dump() if isinstance(options, BaseModel) else options or {}
    if visitor is None:
        own_key = "" if key is None else str(key)
        return _chat(starting.start_for_project(name, user, given, own_key, time_zone))
    if user is not None or key is not None:
        raise TypeError("start() takes a visitor in place of a user and a key, not beside them.")
    if not (visitor.user.is_authenticated or visitor.guest):
        raise ValueError("This visitor has no cookie, so nobody would own the chat. Use with_guest_cookie.")
    starting.read_options(starting.find_agent(name), given)  # A project's options are checked strictly.
    return _chat(starting.start_conversation(visitor, agent_name=name, options=given, time_zone=time_zone))


def get(id: UUID | str) -> Chat:
    """Returns the chat with this id, or raises `NotFound`. The caller checks who may have it."""
    try:
        conversation_id = UUID(str(id))
    except ValueError:
        raise not_found() from None
    return _chat(find_conversation(conversation_id))


astart, aget = asynchronous(start), asynchronous(get)


def _chat(conversation: Conversation) -> Chat:
    return Chat(conversation.pk, conversation.agent, Context(conversation, agent_of(conversation)))
