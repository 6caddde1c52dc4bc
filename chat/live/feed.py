"""The frames that keep one open page equal to a reloaded one."""

import asyncio
import time
from collections.abc import AsyncGenerator
from uuid import UUID

from django.db.models import Min

from chat.conversation import history
from chat.conversation.database import in_database
from chat.conversation.events import Draft
from chat.conversation.visitors import Visitor
from chat.conversation.watching import watch
from chat.live.blocks import BlockStream
from chat.live.fragments import message_frames, morph, render_earlier, render_regions, tail
from chat.live.page import PAGE_SIZE, Page, open_page
from chat.live.pieces import show_draft

# A little under the provider's pace of reading, so that its deltas never wait twice.
FRAME_SECONDS = 0.04


class Feed:
    page: Page

    def __init__(self, visitor: Visitor, conversation_id: UUID, revision: int) -> None:
        self.visitor, self.conversation_id, self.revision = visitor, conversation_id, revision
        self.regions: dict[str, str] = {}
        # A page that reconnects may still show a draft, so the first frames clear it.
        self.shape: tuple[object, ...] = ("unknown",)
        self.streams: dict[int, tuple[BlockStream, str]] = {}
        self.next_frame_at = 0.0

    async def frames(self) -> AsyncGenerator[str, None]:
        # Subscribes first and reads second, so that nothing falls between the two.
        with watch(self.conversation_id) as (topic, woken):
            for frame in await in_database(self._catch_up):
                yield frame
            while True:
                woken.clear()
                if topic.revision > self.revision:
                    for frame in await in_database(self._catch_up):
                        yield frame
                    continue
                if frame := self._draft_frame(topic.draft):
                    yield frame
                await woken.wait()
                if topic.revision <= self.revision and (early := self.next_frame_at - time.monotonic()) > 0:
                    await asyncio.sleep(early)

    def _catch_up(self) -> list[str]:
        with open_page(self.visitor, self.conversation_id) as page:
            frames = self._message_frames(page)
            regions = render_regions(page)
        changed = "".join(
            morph(name, html) for name, html in regions.items() if self.regions.get(name) != html
        )
        self.page, self.regions, self.revision = page, regions, page.conversation.revision
        # In one frame, so that a message moves from waiting to its place without a flicker.
        return [frame for frame in [*frames[:-1], "".join(frames[-1:]) + changed] if frame]

    def _message_frames(self, page: Page) -> list[str]:
        conversation = page.conversation
        changed = history.branch(conversation).filter(revision__gt=self.revision)
        start = changed.aggregate(depth=Min("depth"))["depth"]
        is_whole = conversation.rewound_revision > self.revision or (
            start is not None and conversation.length - start > PAGE_SIZE
        )
        if start is None and not is_whole:
            return []
        start = 0 if is_whole else start
        messages = page.messages(since=start)
        frames = list(message_frames(messages, start, page.context()))
        if is_whole:
            frames[0] += morph("earlier", render_earlier(page, messages))
        self.shape = ()
        return frames

    def _draft_frame(self, draft: Draft | None) -> str:
        page = self.page
        run, depth = page.conversation.active_run, page.conversation.length
        shown = None
        if draft and run and (draft.run, draft.attempt, draft.depth) == (run.pk, run.attempt, depth):
            shown = show_draft(draft, page.agent, with_reasoning=page.with_reasoning)
        pieces = shown.pieces if shown else []
        shape = (draft.id, *((piece.kind, piece.index) for piece in pieces)) if draft and pieces else ()
        if shape != self.shape:
            self.shape = shape
            self.streams = {piece.index: (BlockStream(), piece.text) for piece in pieces if piece.text}
            return next(message_frames([shown] if shown and pieces else [], depth, page.context()))
        frame = ""
        for piece in pieces:
            if piece.text and piece.text != self.streams[piece.index][1]:
                stream = self.streams[piece.index][0]
                self.streams[piece.index] = stream, piece.text
                keep, html = stream.update(piece.text)
                frame += tail(f"p{depth}-{piece.index}", keep, piece.restrict(html))
                self.next_frame_at = time.monotonic() + FRAME_SECONDS
        return frame
