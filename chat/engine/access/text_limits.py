"""The limits on a person's text, which are well above real use."""

from django.db.models import Count, Q, Sum
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from chat.engine.core.text import clean, is_blank
from chat.engine.errors import Refusal, TooMany
from chat.models import Conversation

MAX_MESSAGE_LENGTH = 20_000
MAX_QUEUED = 50  # Messages that wait for a reply to end. They become one message of the transcript.
MAX_QUEUED_LENGTH = 200_000
# Every turn reads the whole transcript, so its size is what a guest can make each turn cost.
MAX_GUEST_MESSAGES = 10_000
MAX_GUEST_LENGTH = 2_000_000


def clean_text(text: str) -> str:
    """Returns a person's text as it is stored, or "" if it is blank. Raises `Refusal` if it is too long."""
    text = clean(text).replace("\r\n", "\n").strip()
    if len(text) > MAX_MESSAGE_LENGTH:
        raise Refusal(
            _("That is %(length)s characters long, and the limit is %(limit)s. Please shorten it.")
            % {"length": f"{len(text):,}", "limit": f"{MAX_MESSAGE_LENGTH:,}"}
        )
    return "" if is_blank(text) else text


def check_room(conversation: Conversation, text: str) -> None:
    """Raises `Refusal` if the conversation cannot take another message of this length."""
    is_queued, is_a_guest = Q(message=None), conversation.user_id is None
    if not (is_a_guest or conversation.active_run):
        return
    held = conversation.inputs.filter(Q() if is_a_guest else is_queued).aggregate(
        count=Count("pk"),
        length=Sum(Length("text"), default=0),
        queued=Count("pk", filter=is_queued),
        queued_length=Sum(Length("text"), filter=is_queued, default=0),
    )
    if held["queued"] >= MAX_QUEUED or held["queued_length"] + len(text) > MAX_QUEUED_LENGTH:
        raise TooMany(_("That is a lot to send ahead of a reply. Please wait for it, and send this again."))
    if is_a_guest and (held["count"] >= MAX_GUEST_MESSAGES or held["length"] + len(text) > MAX_GUEST_LENGTH):
        raise Refusal(_("This conversation is full, and can take no more messages. Its cards still work."))
