import secrets
from datetime import timedelta
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from chat import conversations
from chat.conversations import Conflict, Conversation, NotFound, Visitor, locked
from chat.interview.models import DeviceLink
from chat.interview.respondent.commands import locked_interview
from chat.interview.text import digest

LINK_DAYS = 7


def create_link(visitor: Visitor, conversation_id: UUID) -> str:
    """Returns the secret."""
    secret = secrets.token_urlsafe(24)
    with locked_interview(visitor, conversation_id) as interview:
        conversations.count_message(interview.pk)
        interview.device_links.create(
            digest=digest(secret), expires_at=timezone.now() + timedelta(days=LINK_DAYS)
        )
    return secret


def find_link(secret: str) -> DeviceLink:
    link = DeviceLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now()).first()
    if link is None:
        raise NotFound(_("This link has expired or was turned off. Make a new one on the first device."))
    return link


def redeem_link(visitor: Visitor, *, secret: str) -> Conversation:
    with locked(find_link(secret).interview_id) as conversation:
        link = find_link(secret)  # Again under the lock, since it may just have been revoked.
        claim, is_new = conversation.claims.get_or_create(guest=visitor.guest)
        if is_new:
            link.claims.add(claim)
    return conversation


def revoke_links(visitor: Visitor, conversation_id: UUID) -> None:
    """Shuts out every browser that came in by a link, except the one that asks."""
    with locked_interview(visitor, conversation_id) as interview:
        linked = interview.conversation.claims.filter(pk__in=interview.device_links.values("claims"))
        mine = linked.filter(guest=visitor.guest).first()
        linked.exclude(guest=visitor.guest).delete()
        # A browser that came by a link must stay revocable, or a stolen link could make itself permanent.
        interview.device_links.update(expires_at=timezone.now())
        (interview.device_links.exclude(claims=mine) if mine else interview.device_links.all()).delete()


def forget(visitor: Visitor, conversation_id: UUID) -> str:
    """Ends this browser's claim, and returns the journey's address."""
    with locked_interview(visitor, conversation_id) as interview:
        deleted, _kinds = interview.conversation.claims.filter(guest=visitor.guest).delete()
        if not deleted:
            raise Conflict(_("This interview belongs to your account. Sign out to leave it."))
        return interview.version.journey.get_absolute_url()
