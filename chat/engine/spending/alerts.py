"""Tells staff that a cap was reached: in the admin, and by one email for each kind of cap in a day."""

from django.contrib.auth import get_user_model
from django.db import transaction
from django.utils.translation import gettext as _

from chat.engine.mail import send_email
from chat.engine.queue import pause_after, task
from chat.engine.spending.caps import Cap, today
from chat.engine.threads import in_database
from chat.models import CapAlert

_MOST_RETRIES = 8  # About eight hours. An alert is about one day.


@transaction.atomic
def tell_staff_once(cap: Cap) -> None:
    # Anyone can create more interviews and networks, so only a journey gets an alert of its own.
    name = cap.key if cap.scope == "journey" else ""
    alert, is_new = CapAlert.objects.get_or_create(scope=cap.scope, name=name, day=today())
    if is_new:
        _enqueue_for_each(_cap_in_words(alert), alert.pk)


def describe(alert: CapAlert) -> str:
    """Returns the alert as the admin shows it, with each email that has not gone."""
    failures = [
        _("The email to %(address)s was not sent: %(problem)s") % {"address": address, "problem": problem}
        for address, problem in sorted(alert.mail_problems.items())
    ]
    return " ".join([_cap_in_words(alert), *failures])


def _cap_in_words(alert: CapAlert) -> str:
    what = {
        "interview": _("An interview or a guest's chat has reached its spending cap."),
        "user": _("A user has reached their spending cap for today."),
        "network": _("The guests of one network have reached their spending cap for today."),
        "journey": _("The journey “%(slug)s” has reached its spending cap for today.") % {"slug": alert.name},
        "public": _("Visitors have used their share of today’s spending cap. The rest is kept for staff."),
        "site": _("The site has reached its spending cap for today."),
    }[alert.scope]
    name = "SITE" if alert.scope == "public" else alert.scope.upper()
    advice = _("Interviews go on in guided mode. To allow more, raise %(usd)s and %(tokens)s.")
    return f"{what} {advice % {'usd': f'JOURNEY_{name}_USD', 'tokens': f'JOURNEY_{name}_TOKENS'}}"


@task("chat.send_cap_alert", retry_seconds=5)
async def send_alert(text: str, address: str = "", alert: int | None = None, failures: int = 0) -> None:
    """Emails one superuser. A job that the first release queued has only the text, and is for them all."""
    if not address:
        await in_database(_enqueue_for_each, text, alert)
        return
    failure = await send_email(address, _("Journey: a spending cap was reached"), text)
    await in_database(_note_problem, alert, address, failure.problem if failure else "")
    if failure and not failure.is_permanent and failures < _MOST_RETRIES:
        job = send_alert.configure(schedule_in={"seconds": pause_after(failures + 1) or 0})
        await in_database(job.defer, text=text, address=address, alert=alert, failures=failures + 1)


@transaction.atomic
def _enqueue_for_each(text: str, alert_id: int | None) -> None:
    for address in _addresses():
        send_alert.defer(text=text, address=address, alert=alert_id)


@transaction.atomic
def _note_problem(alert_id: int | None, address: str, problem: str) -> None:
    for alert in CapAlert.objects.select_for_update().filter(pk=alert_id or 0):
        if problem:
            alert.mail_problems[address] = problem
        else:
            alert.mail_problems.pop(address, None)
        alert.save(update_fields=["mail_problems"])


def _addresses() -> list[str]:
    users = get_user_model()
    admins = users._default_manager.filter(is_active=True, is_superuser=True)
    return sorted(set(filter(None, admins.values_list(users.get_email_field_name(), flat=True))))
