"""Who is asking, and what they may do with a conversation."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from chat import sql
from chat.engine.errors import Forbidden, NotFound
from chat.models import Claim, Conversation

GUEST_COOKIE = "journey_guest"
FRAME_COOKIE = "__Host-journey_frame"  # Stands in for it inside another site's page.

# By an agent's name, a function that returns a filter for the chats with it that a user may still read.
read_filters: dict[str, Callable[[Any], Q]] = {}


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def usable_cookies(cookies: Mapping[str, str]) -> dict[str, str]:
    """Returns the cookies that hold no NUL.

    A quoted cookie can encode one, and looking up a session by it would fail.
    """
    return {name: value for name, value in cookies.items() if "\0" not in value}


@dataclass(frozen=True)
class Visitor:
    user: Any  # The project's user, or AnonymousUser.
    guest: str = ""  # A hash of the guest cookie.
    address: str = ""

    @classmethod
    def of(cls, user: Any, cookies: Mapping[str, str], address: str = "") -> "Visitor":
        token = cookies.get(GUEST_COOKIE) or cookies.get(FRAME_COOKIE)
        return cls(user, digest(token) if token else "", address)

    @property
    def reads_all(self) -> bool:
        return self._is_staff_with("chat.view_conversation")

    @property
    def takes_chats(self) -> bool:
        return self._is_staff_with("chat.take_conversation")

    def _is_staff_with(self, permission: str) -> bool:
        return bool(self.user.is_active and self.user.is_staff and self.user.has_perm(permission))

    def conversations(self) -> QuerySet[Conversation]:
        owned = Q(pk__in=Claim.objects.filter(guest=self.guest).values("conversation") if self.guest else [])
        if self.user.is_authenticated:
            owned |= Q(user=self.user)
        return Conversation.objects.filter(owned)

    def owns(self, conversation: Conversation) -> bool:
        if self.user.is_authenticated and conversation.user_id == self.user.pk:
            read_filter = read_filters.get(conversation.agent)
            return (
                not read_filter
                or Conversation.objects.filter(read_filter(self.user), pk=conversation.pk).exists()
            )
        query = "SELECT 1 FROM chat_claim WHERE conversation_id = %s AND guest = %s"
        return bool(self.guest and sql.rows(query, conversation.pk, self.guest))

    def check_reads(self, conversation: Conversation) -> bool:
        """Checks that the visitor may read the conversation, and returns whether they also own it.

        Anyone else gets `NotFound`, so they are not told that it exists.
        """
        is_attending = bool(conversation.handed_over_at) and self.takes_chats
        # Staff get a claim just by opening a guest's page, and must not then speak as the guest.
        if self.owns(conversation) and not (is_attending and conversation.user_id is None):
            return True
        if self.reads_all or is_attending:
            return False
        raise not_found()

    def check_owns(self, conversation: Conversation) -> None:
        if not self.check_reads(conversation):
            raise Forbidden(_("Only the person who started this conversation can act in it."))


def not_found() -> NotFound:
    return NotFound(_("This conversation does not exist, or it belongs to another browser or account."))
