"""Tells staff that a cap was reached: in the admin, and by one email for each kind of cap in a day."""

import asyncio

from django.contrib.auth import get_user_model
from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from procrastinate import RetryStrategy
from procrastinate.contrib.django import app

from chat.engine.spending.caps import Cap
from chat.engine.threads import in_database
from chat.models import CapAlert


@transaction.atomic
def tell_staff_once(cap: Cap) -> None:
    # Anyone can create more interviews and networks, so only a journey gets an alert of its own.
    name = cap.key if cap.scope == "journey" else ""
    alert, is_new = CapAlert.objects.get_or_create(scope=cap.scope, name=name, day=timezone.localdate())
    if is_new:
        send_alert.defer(text=describe(alert))


def describe(alert: CapAlert) -> str:
    what = {
        "interview": _("An interview has reached its spending cap."),
        "user": _("A user has reached their spending cap for today."),
        "network": _("The guests of one network have reached their spending cap for today."),
        "journey": _("The journey “%(slug)s” has reached its spending cap for today.") % {"slug": alert.name},
        "public": _("Visitors have used their share of today’s spending cap. The rest is kept for staff."),
        "site": _("The site has reached its spending cap for today."),
    }[alert.scope]
    name = "SITE" if alert.scope == "public" else alert.scope.upper()
    advice = _("Interviews go on in guided mode. To allow more, raise %(usd)s and %(tokens)s.")
    return f"{what} {advice % {'usd': f'JOURNEY_{name}_USD', 'tokens': f'JOURNEY_{name}_TOKENS'}}"


@app.task(name="chat.send_cap_alert", retry=RetryStrategy(max_attempts=6, exponential_wait=4))
async def send_alert(text: str) -> None:
    if addresses := await in_database(_addresses):
        await asyncio.to_thread(send_mail, _("Journey: a spending cap was reached"), text, None, addresses)


def _addresses() -> list[str]:
    users = get_user_model()
    admins = users._default_manager.filter(is_active=True, is_superuser=True)
    return list(filter(None, admins.values_list(users.get_email_field_name(), flat=True)))
