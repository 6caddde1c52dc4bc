"""The spending caps for work on a journey's results."""

from decimal import Decimal
from math import ceil

from chat.agents import Cap
from chat.ai import ModelError
from chat.interview.models import Journey

SHARE_OF_A_CAP = Decimal("0.8")


class CapWithHeadroom(Cap):
    """A cap that stops such work early, and leaves the rest for people who are being interviewed."""

    def is_exceeded(self, tokens: int, cost: Decimal) -> bool:
        if super().is_exceeded(ceil(tokens / SHARE_OF_A_CAP), cost / SHARE_OF_A_CAP):
            # On a plain yes, the ledger would tell staff that interviews have gone over to guided mode.
            raise ModelError("cap", self.scope)
        return False


def caps_for(journey: Journey) -> list[Cap]:
    return [CapWithHeadroom("journey", journey.slug), CapWithHeadroom("public"), CapWithHeadroom("site")]
