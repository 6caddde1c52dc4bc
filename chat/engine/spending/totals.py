"""Reads the ledger: what a conversation has cost, for the admin and the trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import F, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce

from chat.engine.core.model import Usage
from chat.models import Charge


@dataclass(frozen=True)
class Total:
    usage: Usage
    tokens: int
    estimated_tokens: int
    unpriced_tokens: int
    web_searches: int
    cost: Decimal | None  # None if any call was unpriced.


def total_of(charges: Sequence[Charge]) -> Total:
    usage = sum((charge.usage for charge in charges), Usage())
    costs = [charge.cost for charge in charges if charge.cost is not None]
    return Total(
        usage=usage,
        tokens=usage.total,
        estimated_tokens=sum(charge.estimated_tokens for charge in charges),
        unpriced_tokens=sum(charge.usage.total for charge in charges if charge.cost is None),
        web_searches=sum(charge.web_searches for charge in charges),
        cost=sum(costs, Decimal(0)) if len(costs) == len(charges) else None,
    )


def tokens_of_each() -> Coalesce:
    """Returns an annotation for a query of conversations: the tokens that each has been charged."""
    charges = Charge.objects.filter(conversation=OuterRef("pk")).values("conversation")
    tokens = F("input_tokens") + F("output_tokens") + F("cache_read_tokens") + F("cache_write_tokens")
    return Coalesce(Subquery(charges.annotate(total=Sum(tokens)).values("total")), 0)
