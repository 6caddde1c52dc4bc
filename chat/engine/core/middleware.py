"""Models that wrap a model."""

import logging
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from chat.engine.core.model import Delta, Model, ModelError, Reply, Request

logger = logging.getLogger(__name__)

Wrap = Callable[[Model], Model]


@dataclass
class Middleware:
    """A model that wraps another. Override `on_request` or `on_reply`, or `stream` to see every event."""

    model: Model

    @property
    def id(self) -> str:
        return self.model.id

    async def on_request(self, request: Request) -> Request | Reply:
        """Returns the request to send, or a reply to answer without calling the model."""
        return request

    async def on_reply(self, reply: Reply) -> Reply:
        """Returns the reply to store and act on. The original's text has already streamed."""
        return reply

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        checked = await self.on_request(request)
        if isinstance(checked, Reply):
            yield checked
            return
        async with aclosing(self.model.stream(checked)) as events:
            async for event in events:
                yield await self.on_reply(event) if isinstance(event, Reply) else event


@dataclass
class DefaultSettings(Middleware):
    defaults: Mapping[str, Any]

    async def on_request(self, request: Request) -> Request:
        settings = request.settings
        return replace(request, settings=replace(settings, **{**self.defaults, **settings.chosen}))


@dataclass
class Fallback(Middleware):
    other: Model

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        has_begun = False
        try:
            async with aclosing(self.model.stream(request)) as events:
                async for event in events:
                    if has_begun := has_begun or isinstance(event, Reply) or bool(event.text):
                        yield event
            return
        except ModelError as error:
            # The loop handles these errors itself, and only it can discard what has streamed.
            if has_begun or error.file_ids or error.kind in ("binding", "cap"):
                raise
            logger.warning("%s failed, so %s answers: %s", self.model.id, self.other.id, error)
        async with aclosing(self.other.stream(request)) as events:
            async for event in events:
                yield (
                    replace(event, model=event.model or self.other.id) if isinstance(event, Reply) else event
                )


def innermost(model: Model) -> list[Model]:
    """Returns the models beneath all of a model's middleware, fallbacks included."""
    if not isinstance(model, Middleware):
        return [model]
    return innermost(model.model) + (innermost(model.other) if isinstance(model, Fallback) else [])


def wrap_innermost(model: Model, wrap: Wrap) -> Model:
    """Returns a copy of the model with `wrap` applied beneath all of its middleware, fallbacks included.

    The original is left as it was.
    """
    if not isinstance(model, Middleware):
        return wrap(model)
    outer = copy(model)
    outer.model = wrap_innermost(outer.model, wrap)
    if isinstance(outer, Fallback):
        outer.other = wrap_innermost(outer.other, wrap)
    return outer
