"""Limits on what a person can send, each well above real use."""

import ipaddress
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.conf import setting
from chat.conversation.errors import Refusal, TooMany
from chat.conversation.visitors import Visitor, digest
from chat.core.text import clean, is_blank
from chat.models import Tally
from chat.models.statements import execute

MAX_MESSAGE_LENGTH = 20_000


def clean_text(text: str) -> str:
    """A person's text as it is stored: empty if it is blank, refused if it is too long."""
    text = clean(text).replace("\r\n", "\n").strip()
    if len(text) > MAX_MESSAGE_LENGTH:
        raise Refusal(
            _("That is %(length)s characters long, and the limit is %(limit)s. Please shorten it.")
            % {"length": f"{len(text):,}", "limit": f"{MAX_MESSAGE_LENGTH:,}"}
        )
    return "" if is_blank(text) else text


def count(key: str, window: timedelta, by: int = 1) -> int:
    """Counts one more and returns the total for the window. A rolled-back transaction does not count."""
    now = timezone.now()
    [(total,)] = execute(
        f"""INSERT INTO {Tally._meta.db_table} AS tally (key, count, expires_at)
        VALUES (%(key)s, 1, %(later)s) ON CONFLICT (key) DO UPDATE SET
            count = CASE WHEN tally.expires_at > %(now)s THEN greatest(tally.count + %(by)s, 0)
                ELSE 1 END,
            expires_at = CASE WHEN tally.expires_at > %(now)s THEN tally.expires_at ELSE %(later)s END
        RETURNING count""",
        {"key": digest(key), "by": by, "now": now, "later": now + window},
    )
    return int(total)


def forget(key: str) -> None:
    Tally.objects.filter(key=digest(key)).delete()


def network_of(address: str) -> str:
    """One IPv6 customer has a whole /64."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address
    if parsed.version == 4:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def count_start(visitor: Visitor) -> None:
    limit = setting("JOURNEY_STARTS_PER_HOUR")
    if limit and count(f"start {network_of(visitor.address)}", timedelta(hours=1)) > limit:
        raise TooMany(
            _("Too many conversations were started from your network. Please try again in an hour.")
        )


def count_message(sender: object) -> None:
    limit = setting("JOURNEY_MESSAGES_PER_MINUTE")
    if limit and count(f"message {sender}", timedelta(minutes=1)) > limit:
        raise TooMany(_("That is a lot of messages at once. Please wait a minute and send it again."))
