"""The caps, and which of them a call counts against."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal
from uuid import UUID

from django.utils import timezone

from chat.conf import setting
from chat.models import Conversation

Scope = Literal["interview", "user", "network", "journey", "public", "site"]

# Everyone but staff shares this much of the site's cap, so the rest is always there for staff.
PUBLIC_SHARE = Decimal("0.8")


def today() -> date:
    """Returns the site's date. In a run, the active time zone is the person's, who can choose any."""
    return timezone.localdate(timezone=timezone.get_default_timezone())


@dataclass(frozen=True)
class Cap:
    scope: Scope
    key: str = ""
    conversation: UUID | None = None  # With it, the cap is for that conversation's life and not for a day.

    @property
    def day(self) -> date:
        return date.min if self.conversation else today()

    def is_exceeded(self, tokens: int, cost: Decimal) -> bool:
        name, share = ("SITE", PUBLIC_SHARE) if self.scope == "public" else (self.scope.upper(), 1)
        most_tokens, most_cost = (
            Decimal(str(setting(f"JOURNEY_{name}_{unit}"))) for unit in ("TOKENS", "USD")
        )
        return bool(0 < most_tokens * share < tokens or 0 < most_cost * share < cost)


def caps_for_user(user: Any) -> list[Cap]:
    return [Cap("user", str(user.pk)), *([] if user.is_staff else [Cap("public")]), Cap("site")]


def caps_for_owner(conversation: Conversation) -> list[Cap]:
    if conversation.user_id is not None:
        return caps_for_user(conversation.user)
    # One that the project started has no network until a guest opens it.
    network = [Cap("network", conversation.network)] if conversation.network else []
    return [lifetime_cap(conversation), *network, Cap("public"), Cap("site")]


def lifetime_cap(conversation: Conversation) -> Cap:
    return Cap("interview", str(conversation.pk), conversation.pk)
