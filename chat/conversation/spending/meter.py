"""A model that is paid for: every call through it counts, however the call ends."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from decimal import Decimal

from chat.conversation.lanes import in_database
from chat.conversation.spending import ledger
from chat.conversation.spending.caps import Cap
from chat.conversation.spending.prices import cost_of
from chat.core.model import Delta, Model, ModelError, Reply, Request, Usage
from chat.core.size import BYTES_PER_TOKEN, estimate_input

MARGIN = 2  # Some text takes twice the tokens of English.


@dataclass(frozen=True)
class Metered:
    model: Model
    caps: Sequence[Cap]

    @property
    def id(self) -> str:
        return self.model.id

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        estimate = estimate_input(request)
        worst = Usage(cache_write_tokens=estimate * MARGIN, output_tokens=request.settings.max_output_tokens)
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
                used = Usage()  # Refused at the door.
            raise
        finally:
            used = reply.usage if reply else replace(used, output_tokens=-(-streamed // BYTES_PER_TOKEN))
            await asyncio.shield(self._settle(reserving, used))
        if reply:
            yield reply

    def _reserve(self, worst: Usage) -> ledger.Reservation:
        # A price list may leave out the cache's rates.
        cost = cost_of(self.id, worst) or cost_of(
            self.id, Usage(worst.cache_write_tokens, worst.output_tokens)
        )
        return ledger.reserve(self.caps, worst.total, round(cost or Decimal(0), 8))

    async def _settle(self, reserving: asyncio.Future[ledger.Reservation], used: Usage) -> None:
        await asyncio.wait([reserving])
        if not reserving.exception():
            await in_database(lambda: ledger.settle(reserving.result(), used.total, cost_of(self.id, used)))


def metered(model: Model, caps: Sequence[Cap]) -> Model:
    """Only a provider's models cost anything."""
    return Metered(model, caps) if ":" in model.id else model
