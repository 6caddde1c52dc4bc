"""Follows one reply, from the person's message to the end of the run, as server-sent events."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import suppress
from typing import Self
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.template.loader import render_to_string

from chat.engine.core.calls import ToolState
from chat.engine.core.steps import Ending
from chat.engine.errors import Refusal
from chat.engine.events.types import Draft
from chat.engine.events.watching import watch
from chat.engine.threads import in_database_for_socket
from chat.engine.transcript import reading
from chat.models import Conversation, Input, Run
from chat.web.api.chunks import ChunkWriter
from chat.web.api.ids import current_inputs, reply_id
from chat.web.api.messages import holds_input, stored_messages
from chat.web.api.parts import Json
from chat.web.api.tokens import Caller
from chat.web.live.page import Page, open_page
from chat.web.live.pieces import show_draft

KEEP_ALIVE_SECONDS = 15
_FINISH_REASONS = {Ending.DONE: "stop", Ending.TRUNCATED: "length", Ending.REFUSED: "content-filter"}


class ReplyStream:
    page: Page

    def __init__(self, caller: Caller, conversation_id: UUID, said: Input | None) -> None:
        self.caller, self.conversation_id, self.said = caller, conversation_id, said
        self.message_id, self.writer = reply_id(said), ChunkWriter()
        self.is_placed = self.is_over = False

    @classmethod
    def of_latest(cls, caller: Caller, conversation: Conversation) -> Self:
        return cls(caller, conversation.pk, current_inputs(conversation).last())

    def skip_to_now(self, conversation: Conversation, message_id: str | None, answered: list[str]) -> None:
        """Marks the reply so far, and the cards in `answered`, as already known to the client."""
        self.message_id = message_id or self.message_id
        for message in stored_messages(conversation, conversation.length - 1, conversation.length):
            list(self.writer.write(message))
        self.writer.is_in_step = False
        self.writer.states |= dict.fromkeys(answered, ToolState.OUTPUT_AVAILABLE)

    async def events(self) -> AsyncGenerator[str, None]:
        yield _events([{"type": "start", "messageId": self.message_id}])
        try:
            # Subscribes first and reads second, so that no change in between is missed.
            with watch(self.conversation_id) as (topic, woken):
                yield _events(await in_database_for_socket(self._catch_up))
                while not self.is_over:
                    woken.clear()
                    if topic.revision > self.page.conversation.revision:
                        yield _events(await in_database_for_socket(self._catch_up))
                    elif more := _events(self._draft_chunks(topic.draft)):
                        yield more
                    elif not await _within(KEEP_ALIVE_SECONDS, woken):
                        yield ": waiting\n\n"
        except Refusal as refusal:
            yield _events([*self.writer.finish(), *_failure(str(refusal))])
        except (OperationalError, InterfaceError):
            yield _events([*self.writer.finish(), *_failure("The database is away. Resume in a moment.")])
        yield "data: [DONE]\n\n"

    def _catch_up(self) -> list[Json]:
        self.caller.check()
        with open_page(self.caller.visitor, self.conversation_id) as page:
            self.page, conversation = page, page.conversation
            said = self.said and current_inputs(conversation).filter(pk=self.said.pk).first()
            if self.said and said is None:
                raise Refusal("The chat was changed elsewhere.")
            self.is_placed = said is None or said.message is not None
            return list(self._stored_chunks(said)) if self.is_placed else []

    def _stored_chunks(self, said: Input | None) -> Iterator[Json]:
        conversation = self.page.conversation
        place = said.message.depth if said and said.message else -1
        # A message that came before the opening turn was read has that turn in its reply.
        is_early = said is not None and not said.depth and said == conversation.inputs.first()
        start = max(0 if is_early else place + 1, self.writer.depth)
        if said and conversation.inputs.filter(message=said.message, pk__gt=said.pk).exists():
            yield from self._finish(_ending(None))  # They share one reply, which goes to the later.
            return
        run_id = said.message.run_id if said and said.message else None
        for message in stored_messages(conversation, start, conversation.length):
            assert message.stored
            if message.depth > place and holds_input(message):  # What follows answers a later message.
                ended = None if run_id == message.stored.run_id else run_id
                yield from self._finish(_ending(Run.objects.filter(pk=ended or 0).first()))
                return
            if message.role == "assistant":
                yield from self.writer.write(message)
            run_id = message.stored.run_id
        if not conversation.active_run:
            yield from self._finish(
                _ending(conversation.last_run, is_waiting=bool(reading.open_calls(conversation)))
            )

    def _finish(self, last: list[Json]) -> list[Json]:
        self.is_over = True
        return [*self.writer.finish(), *last]

    def _draft_chunks(self, draft: Draft | None) -> Iterator[Json]:
        if self.is_placed and draft and self.page.awaits(draft):
            message = show_draft(draft, self.page.agent, with_reasoning=True)
            yield from self.writer.write(message) if message.pieces else ()


def _ending(run: Run | None, *, is_waiting: bool = False) -> list[Json]:
    ending = Ending(run.ending) if run else Ending.DONE
    if ending is Ending.FAILED:
        return _failure(render_to_string("chat/notice_text.html", {"run": run}).strip())
    reason = "tool-calls" if is_waiting else _FINISH_REASONS.get(ending, "other")
    return [
        *([{"type": "abort"}] if ending is Ending.STOPPED else []),
        {"type": "finish", "finishReason": reason},
    ]


def _failure(text: str) -> list[Json]:
    return [{"type": "error", "errorText": text}, {"type": "finish", "finishReason": "error"}]


def _events(chunks: Iterable[Json]) -> str:
    return "".join(f"data: {json.dumps(chunk, separators=(',', ':'))}\n\n" for chunk in chunks)


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
