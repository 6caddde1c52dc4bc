"""Produces the socket frames that keep an open page the same as a reloaded one."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

from chat.engine.events.hub import Topic
from chat.engine.events.types import Draft
from chat.engine.events.watching import watch
from chat.engine.threads import in_database_for_socket
from chat.engine.transcript import reading
from chat.engine.transcript.locale import in_locale
from chat.web.live.access import Access
from chat.web.live.blocks import BlockStream
from chat.web.live.fragments import message_frames, morph, render_earlier, render_regions, tail
from chat.web.live.page import PAGE_SIZE, Page, open_page
from chat.web.live.pieces import show_draft

# Well under the interval at which a provider's stream is read, so that deltas are not delayed twice.
FRAME_SECONDS = 0.02
# A block that must be sent whole each time, such as a very long quotation, is sent less often.
CHARACTERS_A_SECOND, SLOWEST_FRAME_SECONDS = 40_000, 0.5
# Sending and opening the step are separate commits, but one update. So are a reply, its tools and its card.
GATHER_SECONDS = 0.05
# How often access is checked while a reply streams. An idle socket can leak nothing, so it is not checked.
CHECK_SECONDS = 2


class Feed:
    page: Page

    def __init__(self, access: Access, revision: int) -> None:
        self.access, self.revision = access, revision
        self.regions: dict[str, str] = {}
        # A page that reconnects may still show a draft, so the first frames clear it.
        self.shape: tuple[object, ...] = ("unknown",)
        self.streams: dict[int, tuple[BlockStream, str]] = {}
        self.next_frame_at = 0.0

    async def frames(self) -> AsyncGenerator[str, None]:
        # Subscribes first and reads second, so that no change in between is missed.
        with watch(self.access.conversation_id) as (topic, woken):
            for frame in await in_database_for_socket(self._catch_up):
                yield frame
            while True:
                woken.clear()
                if topic.revision > self.revision:
                    await self._gather_changes(topic, woken)
                    for frame in await in_database_for_socket(self._catch_up):
                        yield frame
                    continue
                if frame := self._draft_frame(topic.draft):
                    if time.monotonic() - self.access.checked_at > CHECK_SECONDS:
                        await in_database_for_socket(self.access.check)
                    yield frame
                await woken.wait()
                if topic.revision <= self.revision and (early := self.next_frame_at - time.monotonic()) > 0:
                    await asyncio.sleep(early)

    async def _gather_changes(self, topic: Topic, woken: asyncio.Event) -> None:
        """Waits a moment for the commits that are close behind, unless there is a new reply to show."""
        with suppress(TimeoutError):
            async with asyncio.timeout(GATHER_SECONDS):
                while topic.is_working and (topic.draft is None or topic.draft.id in self.shape):
                    await woken.wait()
                    woken.clear()

    def _catch_up(self) -> list[str]:
        self.access.check_session()
        with open_page(self.access.visitor, self.access.conversation_id) as page:
            is_current = page.conversation.revision == self.revision
            frames = [] if is_current else self._message_frames(page)
            regions = self.regions if is_current else render_regions(page)
        changed = "".join(
            morph(name, html) for name, html in regions.items() if self.regions.get(name) != html
        )
        self.page, self.regions, self.revision = page, regions, page.conversation.revision
        # In one frame, so that a message moves from waiting to its place without a flicker.
        return [frame for frame in [*frames[:-1], "".join(frames[-1:]) + changed] if frame]

    def _message_frames(self, page: Page) -> list[str]:
        conversation = page.conversation
        start = reading.first_changed(conversation, self.revision, most=PAGE_SIZE)
        is_rewound = conversation.rewound_revision > self.revision
        if start is None and not is_rewound:
            return []
        messages = page.messages(since=0 if is_rewound else start or 0)
        # If more than a page has changed, the last page takes the place of all that is shown.
        is_whole = is_rewound or messages[0].depth != start
        frames = list(message_frames(messages, 0 if is_whole else messages[0].depth, page.context()))
        if is_whole:
            frames[0] += morph("earlier", render_earlier(page, messages))
        self.shape = ()
        return frames

    def _draft_frame(self, draft: Draft | None) -> str:
        page, depth, shown = self.page, self.page.conversation.length, None
        if draft and page.awaits(draft):
            shown = show_draft(draft, page.agent, with_reasoning=page.with_reasoning)
        pieces = shown.pieces if shown else []
        shape = (draft.id, *((piece.kind, piece.index) for piece in pieces)) if draft and pieces else ()
        if shape != self.shape:
            self.shape = shape
            self.streams = {piece.index: (BlockStream(), piece.text) for piece in pieces if piece.text}
            with in_locale(page.conversation):
                return next(message_frames([shown] if shown and pieces else [], depth, page.context()))
        frame = ""
        for piece in pieces:
            if piece.text and piece.text != self.streams[piece.index][1]:
                stream = self.streams[piece.index][0]
                self.streams[piece.index] = stream, piece.text
                for keep, html, inside in stream.update(piece.text):
                    frame += tail(f"p{depth}-{piece.index}", keep, piece.restrict(html), inside)
                pause = min(max(FRAME_SECONDS, len(frame) / CHARACTERS_A_SECOND), SLOWEST_FRAME_SECONDS)
                self.next_frame_at = time.monotonic() + pause
        return frame
