"""What a model call costs, in US dollars: by `JOURNEY_PRICES`, or else by the table inside genai-prices."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from chat.conf import providers, setting
from chat.engine.core.model import Usage


class Price(BaseModel, extra="forbid"):
    """A model's prices, in US dollars for a million tokens."""

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)
    cache_read: Decimal | None = Field(None, ge=0)
    cache_write: Decimal | None = Field(None, ge=0)


# The cache's rates as multiples of the input's, for a price that leaves them out.
_CLAUDE_READ, _CLAUDE_WRITE = Decimal("0.1"), {"5m": Decimal("1.25"), "1h": Decimal(2)}
_PRICES = TypeAdapter(dict[str, Price])


def cost_of(model_id: str, usage: Usage) -> Decimal | None:
    """Returns the cost in US dollars, or None if the model is unpriced.

    Pass one call's usage, not a sum: some models charge more for a long prompt.
    """
    provider, _, name = model_id.partition(":")
    options = {"format": provider, **providers().get(provider, {})}
    if price := own_prices().get(model_id):
        return _own_cost(price, usage, options)
    return _listed_cost(provider, name, usage, options)


def has_prices(model_id: str) -> bool:
    """Returns whether the model's prices are known."""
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


def _own_cost(price: Price, usage: Usage, options: dict[str, Any]) -> Decimal:
    read = write = price.input
    if options["format"] == "anthropic":
        read, write = read * _CLAUDE_READ, write * _CLAUDE_WRITE[options.get("cache_ttl") or "5m"]
    return (
        usage.input_tokens * price.input
        + usage.output_tokens * price.output
        + usage.cache_read_tokens * (read if price.cache_read is None else price.cache_read)
        + usage.cache_write_tokens * (write if price.cache_write is None else price.cache_write)
    ) / 1_000_000


def _listed_cost(provider: str, name: str, usage: Usage, options: dict[str, Any]) -> Decimal | None:
    import genai_prices  # Its table is slow to load, and most processes never price anything.

    counts = genai_prices.Usage(
        input_tokens=usage.total - usage.output_tokens,  # Theirs includes the cached ones.
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cache_write_1h_tokens=usage.cache_write_tokens if options.get("cache_ttl") == "1h" else None,
    )
    # The address says best who sends the bill. A gateway to Claude is given Anthropic's prices.
    sellers: list[dict[str, Any]] = [{"provider_api_url": url}] if (url := options.get("base_url")) else []
    sellers.append({"provider_id": provider})
    if options["format"] == "anthropic":
        sellers.append({"provider_id": "anthropic"})
    for seller in sellers:
        with suppress(LookupError):
            cost: Decimal = genai_prices.calc_price(counts, name, **seller).total_price
            # The table also lists models with no prices, and those add up to zero.
            return cost if cost or not usage.total else None
    return None
