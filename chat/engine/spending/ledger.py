"""Writes the ledger: reserves and settles a call, on all of its accounts at once.

The SQL is written by hand. Every model call on the site waits for the site's account, twice, and the ORM
can neither upsert an increment nor update in a set order. It would hold that row for three statements
where these hold it for one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from chat.engine.access.visitors import not_found
from chat.engine.core.model import ModelError
from chat.engine.spending.alerts import tell_staff_once
from chat.engine.spending.caps import Cap
from chat.models import Account, Charge, Conversation

_CHARGE_COLUMNS = [field.attname for field in Charge._meta.fields if not field.primary_key]


@dataclass(frozen=True)
class Reservation:
    accounts: list[int]
    tokens: int
    cost: Decimal


def reserve(caps: Sequence[Cap], tokens: int, cost: Decimal) -> Reservation:
    """Reserves tokens and cost on each cap's account. Raises `ModelError` if any would pass its cap."""
    by_name = {(cap.scope, cap.key): cap for cap in caps}
    try:
        with transaction.atomic():
            rows = _add(sorted(by_name.values(), key=lambda cap: (cap.scope, cap.key)), tokens, cost)
            full = [cap for _, *name, used, spent in rows if (cap := by_name[*name]).is_exceeded(used, spent)]
            if not full:
                return Reservation([row[0] for row in rows], tokens, cost)
            transaction.set_rollback(True)
    except IntegrityError:  # The conversation has just been erased.
        raise not_found() from None
    for cap in full:
        tell_staff_once(cap)
    raise ModelError("cap", f"A spending cap was reached: {', '.join(cap.scope for cap in full)}.")


def settle(reservation: Reservation, charge: Charge) -> None:
    """Releases the reservation and adds the charge to its accounts.

    The same statement stores the charge and sets its `pk`, if it has a conversation and any tokens.
    """
    table, tokens = Account._meta.db_table, charge.usage.total
    # Locked in the same order as by `reserve`, or the two could deadlock.
    stored = _execute(
        f"""WITH locked AS MATERIALIZED (
            SELECT id FROM {table} WHERE id = ANY(%(accounts)s) ORDER BY scope, key FOR NO KEY UPDATE
        ), settled AS (
            UPDATE {table} SET
                tokens = tokens + %(used)s,
                cost = cost + %(spent)s,
                unpriced_tokens = unpriced_tokens + %(unpriced)s,
                reserved_tokens = reserved_tokens - %(reserved_tokens)s,
                reserved_cost = reserved_cost - %(reserved_cost)s
            WHERE id IN (SELECT id FROM locked)
        )
        INSERT INTO {Charge._meta.db_table} ({", ".join(_CHARGE_COLUMNS)})
        SELECT {", ".join(f"%({name})s" for name in _CHARGE_COLUMNS)}
        FROM {Conversation._meta.db_table} WHERE id = %(conversation_id)s AND %(used)s > 0
        RETURNING id""",
        {
            **{name: getattr(charge, name) for name in _CHARGE_COLUMNS},
            "created_at": timezone.now(),
            "accounts": reservation.accounts,
            "reserved_tokens": reservation.tokens,
            "reserved_cost": reservation.cost,
            "used": tokens,
            "spent": charge.cost or 0,
            "unpriced": tokens if charge.cost is None else 0,
        },
    )
    charge.pk = stored[0][0] if stored else None


def forget_old_accounts(before: date) -> None:
    Account.objects.filter(conversation=None, day__lt=before).delete()


def _add(caps: Sequence[Cap], tokens: int, cost: Decimal) -> list[Any]:
    values = [
        value for cap in caps for value in (cap.scope, cap.key, cap.day, cap.conversation, tokens, cost)
    ]
    return _execute(
        f"""INSERT INTO {Account._meta.db_table} AS account
            (scope, key, day, conversation_id, reserved_tokens, reserved_cost,
            tokens, cost, unpriced_tokens)
        VALUES {", ".join(["(%s, %s, %s, %s, %s, %s, 0, 0, 0)"] * len(caps))}
        ON CONFLICT (scope, key, day) DO UPDATE SET
            reserved_tokens = account.reserved_tokens + excluded.reserved_tokens,
            reserved_cost = account.reserved_cost + excluded.reserved_cost
        RETURNING id, scope, key, tokens + reserved_tokens, cost + reserved_cost""",
        values,
    )


def _execute(sql: str, parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall()) if cursor.description else []
