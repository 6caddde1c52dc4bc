"""Wraps a model so that every call counts against the spending caps, however the call ends."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from decimal import Decimal

from chat.engine.core.middleware import wrap_innermost
from chat.engine.core.model import Delta, Model, ModelError, Reply, Request, Usage
from chat.engine.core.size import BYTES_PER_TOKEN, estimate_input
from chat.engine.spending import ledger
from chat.engine.spending.caps import Cap
from chat.engine.spending.prices import cost_of
from chat.engine.threads import in_database

MARGIN = 2  # Some text takes twice the tokens of English.
SEARCH_USD = Decimal("0.01")


@dataclass(frozen=True)
class Metered:
    model: Model
    caps: Sequence[Cap]

    @property
    def id(self) -> str:
        return self.model.id

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        estimate = estimate_input(request)
        worst = Usage(cache_write_tokens=estimate * MARGIN, output_tokens=request.settings.output_limit)
        reserving = asyncio.ensure_future(in_database(self._reserve, worst))
        reply, streamed, used = None, 0, Usage()
        try:
            await asyncio.shield(reserving)
            # Only a whole reply reports its usage, so one that is stopped or dropped is estimated.
            used = Usage(input_tokens=estimate)
            async with aclosing(self.model.stream(request)) as events:
                async for event in events:
                    if isinstance(event, Reply):
                        reply = event
                    else:
                        streamed += len(event.text)
                        yield event
        except ModelError as error:
            if not streamed and error.kind not in ("stall", "garbled"):
                used = Usage()  # The request failed before any output, so it counts as free.
            raise
        finally:
            used = reply.usage if reply else replace(used, output_tokens=-(-streamed // BYTES_PER_TOKEN))
            await asyncio.shield(self._settle(reserving, used, reply.web_searches if reply else 0))
        if reply:
            yield reply

    def _reserve(self, worst: Usage) -> ledger.Reservation:
        # A price list may leave out the cache's rates.
        cost = cost_of(self.id, worst) or cost_of(
            self.id, Usage(worst.cache_write_tokens, worst.output_tokens)
        )
        return ledger.reserve(self.caps, worst.total, round(cost or Decimal(0), 8))

    async def _settle(
        self, reserving: asyncio.Future[ledger.Reservation], used: Usage, searches: int
    ) -> None:
        def settle() -> None:
            cost = cost_of(self.id, used)
            cost = None if cost is None else cost + searches * SEARCH_USD
            ledger.settle(reserving.result(), used.total, cost)

        await asyncio.wait([reserving])
        if not reserving.exception():
            await in_database(settle)


def metered(model: Model, caps: Sequence[Cap]) -> Model:
    """Returns the model with its calls counted against these caps.

    The meter goes inside any middleware, so that each call has its own price. Only a provider's models are
    metered, since the others cost nothing.
    """
    return wrap_innermost(model, lambda inner: Metered(inner, caps) if ":" in inner.id else inner)
