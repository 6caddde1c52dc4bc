"""What a call would cost, for a page that asks before it spends."""

from decimal import Decimal

from chat.engine.core.model import Usage
from chat.engine.spending.prices import cost_of


def cost_of_call(model_id: str, *, input_tokens: int, output_tokens: int) -> Decimal | None:
    """Returns the cost of one call in US dollars, with nothing cached, or None if the model is unpriced."""
    return cost_of(model_id, Usage(input_tokens=input_tokens, output_tokens=output_tokens))
