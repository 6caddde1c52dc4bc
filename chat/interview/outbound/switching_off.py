"""Switches off a webhook whose receiver is gone, and emails the journey's addresses about it."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.agents import in_database
from chat.background import pause_after, send_email, task
from chat.conf import setting
from chat.interview.models import Attempt, Webhook

_FAILING_FOR = timedelta(days=4)  # An event's retries take a little longer.


def is_failing(webhook: Webhook) -> bool:
    """Returns whether it has accepted nothing in the last four days. Ask when an event's retries run out."""
    recent = Attempt.objects.filter(delivery__webhook=webhook, created_at__gt=timezone.now() - _FAILING_FOR)
    return not recent.filter(problem="").exists()


def switch_off(webhook: Webhook, why: Webhook.WhyOff) -> None:
    """Switches the webhook off, unless it is already or staff have changed its address since it was read."""
    if Webhook.objects.filter(pk=webhook.pk, url=webhook.url, active=True).update(active=False, why_off=why):
        for address in dict.fromkeys(webhook.journey.recipients):
            send_warning.defer(webhook=webhook.pk, address=address)


@task("interview.send_webhook_warning", retry_seconds=5)
async def send_warning(webhook: int, address: str, failures: int = 0) -> None:
    still_off = Webhook.objects.filter(pk=webhook, active=False).exclude(why_off="")
    if row := await in_database(still_off.select_related("journey").first):
        failure = await send_email(address, _("Journey: a webhook was switched off"), _warning(row))
        if failure and not failure.is_permanent and (pause := pause_after(failures + 1)):
            job = send_warning.configure(schedule_in={"seconds": pause})
            await in_database(job.defer, webhook=webhook, address=address, failures=failures + 1)


def _warning(webhook: Webhook) -> str:
    names = {"slug": webhook.journey.slug, "host": webhook.host}
    what = _("The webhook from the journey “%(slug)s” to %(host)s was switched off.") % names
    advice = _("Switch it on in Settings when it is mended, and send the failed events again:")
    log = reverse("interview:manage:deliveries", args=[webhook.journey.slug])
    return f"{what} {webhook.get_why_off_display()}\n\n{advice}\n{setting('JOURNEY_URL') or ''}{log}"
