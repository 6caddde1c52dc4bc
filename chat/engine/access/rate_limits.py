"""How often a person may do a thing. The counts are in Postgres, so all processes share them."""

import ipaddress
from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from chat import sql
from chat.conf import setting
from chat.engine.access.visitors import Visitor, digest
from chat.engine.errors import TooMany
from chat.models import Tally

_ADD = """INSERT INTO chat_tally AS old (key, count, expires_at) VALUES (%s, 1, %s)
    ON CONFLICT (key) DO UPDATE SET
    count = CASE WHEN old.expires_at > %s THEN greatest(old.count + %s, 0) ELSE 1 END,
    expires_at = CASE WHEN old.expires_at > %s THEN old.expires_at ELSE excluded.expires_at END
    RETURNING count"""


def tally(key: str, window: timedelta, by: int = 1) -> int:
    """Adds `by` to the key's count and returns the total for the window.

    A new window starts at 1. The row stays locked until the transaction ends, and one that is rolled back
    does not count.
    """
    now = timezone.now()
    [(count,)] = sql.rows(_ADD, digest(key), now + window, now, by, now)
    return int(count)


def reset(key: str) -> None:
    Tally.objects.filter(key=digest(key)).delete()


def network_of(address: str) -> str:
    """Returns what an address is counted as: itself for IPv4, or its /64 for IPv6.

    One IPv6 customer has a whole /64.
    """
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address
    if parsed.version == 4:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def network_digest(visitor: Visitor) -> str:
    return salted_hmac("network", network_of(visitor.address), algorithm="sha256").hexdigest()


def count_start(visitor: Visitor) -> None:
    limit = setting("JOURNEY_STARTS_PER_HOUR")
    if limit and tally(f"start {network_of(visitor.address)}", timedelta(hours=1)) > limit:
        raise TooMany(
            _("Too many conversations were started from your network. Please try again in an hour.")
        )


def count_message(sender: object) -> None:
    limit = setting("JOURNEY_MESSAGES_PER_MINUTE")
    if limit and tally(f"message {sender}", timedelta(minutes=1)) > limit:
        raise TooMany(_("That is a lot of messages at once. Please wait a minute and send it again."))
