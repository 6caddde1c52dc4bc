"""How often a person may do a thing. The counts are in Postgres, so all processes share them."""

import ipaddress
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.conf import setting
from chat.engine.access.visitors import Visitor, digest
from chat.engine.errors import TooMany
from chat.models import Tally
from chat.models.statements import execute


def tally(key: str, window: timedelta, by: int = 1) -> int:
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


def reset(key: str) -> None:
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
    if limit and tally(f"start {network_of(visitor.address)}", timedelta(hours=1)) > limit:
        raise TooMany(
            _("Too many conversations were started from your network. Please try again in an hour.")
        )


def count_message(sender: object) -> None:
    limit = setting("JOURNEY_MESSAGES_PER_MINUTE")
    if limit and tally(f"message {sender}", timedelta(minutes=1)) > limit:
        raise TooMany(_("That is a lot of messages at once. Please wait a minute and send it again."))
