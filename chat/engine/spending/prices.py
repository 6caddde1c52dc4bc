"""What a model call costs, in US dollars: by `JOURNEY_PRICES`, or else by the table inside genai-prices."""

from dataclasses import astuple
from datetime import datetime
from decimal import Decimal

from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from chat.conf import setting
from chat.engine.core.model import Usage


class Price(BaseModel, extra="forbid"):
    """For a million tokens. The fields are in the order of `Usage`."""

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)
    cache_read: Decimal | None = Field(None, ge=0)
    cache_write: Decimal | None = Field(None, ge=0)


_PRICES = TypeAdapter(dict[str, Price])


def cost_of(model_id: str, usage: Usage, *, at: datetime | None = None) -> Decimal | None:
    """Returns the cost in US dollars, or None if the price is unknown.

    Pass one call's usage, not a sum: some models charge more for a long prompt.
    """
    price = own_prices().get(model_id)
    if price is None:
        return _listed_cost(model_id, usage, at)
    used = [(tokens, rate) for tokens, (_, rate) in zip(astuple(usage), price, strict=True) if tokens]
    if any(rate is None for _, rate in used):
        return None
    return sum((tokens * rate for tokens, rate in used), Decimal(0)) / 1_000_000


def has_prices(model_id: str) -> bool:
    """Returns whether all four of the model's prices are known."""
    return cost_of(model_id, Usage(1, 1, 1, 1)) is not None


def own_prices() -> dict[str, Price]:
    try:
        prices = _PRICES.validate_python(setting("JOURNEY_PRICES"))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ", ".join(["JOURNEY_PRICES", *map(str, problem["loc"])])
        raise ImproperlyConfigured(f"{place}: {problem['msg']}.") from None
    for model_id in prices:
        if ":" not in model_id:
            raise ImproperlyConfigured(f"JOURNEY_PRICES: {model_id!r} must be 'provider:model'.")
    return prices


def _listed_cost(model_id: str, usage: Usage, at: datetime | None) -> Decimal | None:
    import genai_prices  # Its table is slow to load, and most processes never price anything.

    provider, _, name = model_id.partition(":")
    is_kept_an_hour = setting("JOURNEY_PROVIDERS").get(provider, {}).get("cache_ttl") == "1h"
    counts = genai_prices.Usage(
        input_tokens=usage.total - usage.output_tokens,  # Theirs includes the cached ones.
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cache_write_1h_tokens=usage.cache_write_tokens if is_kept_an_hour else None,
    )
    try:
        listed = genai_prices.calc_price(counts, name, provider_id=provider, genai_request_timestamp=at)
    except LookupError:
        return None
    # The table also lists models with no prices, and those add up to zero.
    return listed.total_price if listed.total_price or not usage.total else None
