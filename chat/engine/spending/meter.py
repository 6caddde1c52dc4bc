"""Wraps a model so that every call is entered in the ledger, however the call ends."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from uuid import UUID

from chat.engine.core.middleware import wrap_innermost
from chat.engine.core.model import Delta, Model, ModelError, Reply, Request, Usage, UsageSoFar
from chat.engine.core.parts import Message
from chat.engine.core.size import BYTES_PER_TOKEN, estimate_input, estimate_message
from chat.engine.spending import ledger
from chat.engine.spending.caps import Cap
from chat.engine.spending.prices import cost_of
from chat.engine.threads import in_database
from chat.models import Charge

MARGIN = 2  # Some text takes twice the tokens of English.
SEARCH_USD = Decimal("0.01")


@dataclass
class _Call:
    """What is known of one call, from which its charge is worked out."""

    so_far: UsageSoFar
    estimated_input: int
    was_sent: bool = False
    streamed: int = 0  # Characters.
    reply: Reply | None = None
    error: ModelError | None = None

    def charge(self) -> Charge:
        reported, used = self.reply.usage if self.reply else self.so_far.usage, self._used()
        return Charge(
            outcome="replied" if self.reply else self.error.kind if self.error else "stopped",
            estimated_tokens=used.total - reported.total,
            web_searches=self.reply.web_searches if self.reply else self.so_far.web_searches,
            **asdict(used),
        )

    def _used(self) -> Usage:
        """Returns what the provider reported, with an estimate of whatever it did not."""
        if reply := self.reply:
            if reply.usage.total:
                return reply.usage
            return Usage(self.estimated_input, estimate_message(Message("assistant", reply.parts)))
        used = self.so_far.usage
        if used.total == used.output_tokens and self._may_be_billed():
            used = replace(used, input_tokens=self.estimated_input)
        if not self.so_far.has_output:
            used = replace(used, output_tokens=max(used.output_tokens, -(-self.streamed // BYTES_PER_TOKEN)))
        return used

    def _may_be_billed(self) -> bool:
        """Whether the provider may have begun work. A call that it refused is free."""
        if self.so_far.has_begun or self.streamed:
            return True
        return self.was_sent and (self.error is None or self.error.kind in ("stall", "garbled"))


@dataclass(frozen=True)
class Metered:
    model: Model
    caps: Sequence[Cap]
    conversation_id: UUID | None
    run_id: int | None

    @property
    def id(self) -> str:
        return self.model.id

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        call = _Call(UsageSoFar(), estimate_input(request))
        worst = Usage(0, request.settings.output_limit, 0, call.estimated_input * MARGIN)
        reserving = asyncio.ensure_future(in_database(self._reserve, worst))
        try:
            await asyncio.shield(reserving)
            call.was_sent = True
            async with aclosing(self.model.stream(replace(request, so_far=call.so_far))) as events:
                async for event in events:
                    if isinstance(event, Reply):
                        call.reply = event
                    else:
                        call.streamed += len(event.text)
                        yield event
        except ModelError as error:
            call.error = error
            raise
        finally:
            charge = call.charge()
            await asyncio.shield(self._settle(reserving, charge))
        if call.reply:
            yield replace(call.reply, usage=charge.usage, charge_id=charge.pk)

    def _reserve(self, worst: Usage) -> ledger.Reservation:
        return ledger.reserve(self.caps, worst.total, round(cost_of(self.id, worst) or Decimal(0), 8))

    async def _settle(self, reserving: asyncio.Future[ledger.Reservation], charge: Charge) -> None:
        def settle() -> None:
            charge.model = self.id
            if self.conversation_id:
                charge.conversation_id, charge.run_id = self.conversation_id, self.run_id
            if (cost := cost_of(self.id, charge.usage)) is not None:
                charge.cost = round(cost + charge.web_searches * SEARCH_USD, 8)
            ledger.settle(reserving.result(), charge)

        await asyncio.wait([reserving])
        if not reserving.exception():
            await in_database(settle)


def metered(
    model: Model, caps: Sequence[Cap], conversation_id: UUID | None = None, run_id: int | None = None
) -> Model:
    """Returns the model with its calls counted against these caps, and charged to this conversation.

    The meter goes inside any middleware, so that each call has its own price. Only a provider's models are
    metered, since the others cost nothing.
    """
    return wrap_innermost(
        model, lambda inner: Metered(inner, caps, conversation_id, run_id) if ":" in inner.id else inner
    )
