"""Middleware for models that write their reasoning as text, between `<think>` tags."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import replace

from chat.engine.core.middleware import Middleware
from chat.engine.core.model import Delta, Reply, Request
from chat.engine.core.parts import Reasoning, Text

OPEN, CLOSE = "<think>", "</think>"


class ThinkTags(Middleware):
    """Turns a `<think>` block that opens a reply into reasoning. A tag anywhere else is just text."""

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        splitter = _Splitter()
        async with aclosing(self.model.stream(request)) as events:
            async for event in events:
                if isinstance(event, Delta):
                    for delta in splitter.feed(event):
                        yield delta
                    continue
                for delta in splitter.advance(is_whole=True):
                    yield delta
                yield _with_reasoning(event)


class _Splitter:
    """Splits the deltas of a reply's first part into reasoning and text.

    If that part becomes two, the index of each later part goes up by one.
    """

    def __init__(self) -> None:
        self.text = ""
        self.sent = [0, 0]
        self.has_split = False

    def feed(self, delta: Delta) -> Iterator[Delta]:
        if delta.index == 0 and delta.kind == "text":
            self.text += delta.text
            yield from self.advance(is_whole=False)
        else:
            yield replace(delta, index=delta.index + self.has_split)

    def advance(self, *, is_whole: bool) -> Iterator[Delta]:
        if not is_whole and OPEN.startswith(self.text.lstrip()):
            return
        thought, said = _split(self.text, is_whole=is_whole)
        self.has_split = thought is not None
        if more := (thought or "")[self.sent[0] :]:
            yield Delta(0, "reasoning", more)
        if more := said[self.sent[1] :]:
            yield Delta(int(self.has_split), "text", more)
        self.sent = [len(thought or ""), len(said)]


def _split(text: str, *, is_whole: bool) -> tuple[str | None, str]:
    if not text.lstrip().startswith(OPEN):
        return None, text
    thought, closed, said = text.lstrip().removeprefix(OPEN).partition(CLOSE)
    start, bracket, rest = thought.rpartition("<")
    if not (closed or is_whole) and bracket and CLOSE.startswith(bracket + rest):
        thought = start
    return thought.lstrip(), said.lstrip()


def _with_reasoning(reply: Reply) -> Reply:
    if not reply.parts or not isinstance(first := reply.parts[0], Text):
        return reply
    thought, said = _split(first.text, is_whole=True)
    return (
        reply if thought is None else replace(reply, parts=(Reasoning(thought), Text(said), *reply.parts[1:]))
    )
