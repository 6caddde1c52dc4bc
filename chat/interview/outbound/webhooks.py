"""Webhooks to the Standard Webhooks convention: enqueued with the commit, retried for days, logged."""

import base64
import hmac
import json
import random
import time
from datetime import timedelta
from typing import Any, Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from chat.agents import in_database
from chat.background import pause_after, task
from chat.interview.answers.alerts import RaisedAlert, alert_raised
from chat.interview.answers.storing import corrected
from chat.interview.models import Delivery, Interview, Webhook
from chat.interview.outbound import slack
from chat.interview.outbound.http import PostResult, post
from chat.interview.outbound.payload import describe, describe_alert
from chat.interview.outbound.switching_off import is_failing, switch_off

_ALERT = "interview.alert"
_GONE = 410
_OVERLOADED = (429, 502, 503, 504)
MAX_CORRECTIONS_AN_HOUR = 10  # Of one interview. Any more are sent as one, after a pause.
_GATHERING_SECONDS = 600
_OVERLOAD_SECONDS = 60  # The longest pause of a webhook, unless its receiver asks for more.


def announce(interview: Interview, event: Literal["interview.completed", "interview.corrected"]) -> None:
    """Enqueues a delivery of the event to each of the journey's webhooks.

    Call it with the conversation's row locked. Several changes in one transaction make one event.
    """
    for webhook in _webhooks_of(interview):
        delivery, is_new = Delivery.objects.exclude(event=_ALERT).update_or_create(
            webhook=webhook,
            interview=interview,
            conversation_revision=interview.conversation.revision,
            defaults={"event": event, "payload": _payload(webhook, interview, event)},
        )
        if is_new:
            is_held = event == "interview.corrected" and _gather_corrections(delivery)
            _enqueue(delivery, pause=_GATHERING_SECONDS if is_held else 0)


@receiver(alert_raised)
def _announce_alert(interview: Interview, alert: RaisedAlert, **_: Any) -> None:
    for webhook in _webhooks_of(interview):
        if webhook.is_slack:
            payload = slack.alert_message(interview, alert)
        else:
            payload = _payload(webhook, interview, _ALERT, alert=describe_alert(alert))
        revision = interview.conversation.revision
        delivery = Delivery(webhook=webhook, interview=interview, conversation_revision=revision)
        delivery.event, delivery.payload = _ALERT, payload
        _enqueue(delivery, pause=0)


def _webhooks_of(interview: Interview) -> QuerySet[Webhook]:
    # One that Journey switched off still logs its events, so that staff can send them once it is mended.
    webhooks = Webhook.objects.filter(Q(active=True) | ~Q(why_off=""), journey=interview.journey_id or 0)
    return webhooks.select_related("journey")


def _payload(webhook: Webhook, interview: Interview, event: str, **more: Any) -> str:
    if webhook.is_slack:
        return slack.interview_message(interview, is_correction=event == "interview.corrected")
    data = {"journey": webhook.journey.slug, "revision": interview.revision, **describe(interview), **more}
    return json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data})


def _gather_corrections(delivery: Delivery) -> bool:
    """Deletes the corrections that wait because of the limit, and returns whether this one must wait.

    Each event has every answer, so the newest says all that they would have.
    """
    recent = delivery.webhook.deliveries.filter(
        interview=delivery.interview_id,
        event=delivery.event,
        created_at__gt=timezone.now() - timedelta(hours=1),
    )
    over = list(recent.order_by("pk").values_list("pk", flat=True)[MAX_CORRECTIONS_AN_HOUR:])
    recent.filter(pk__in=over[:-1], status=Delivery.Status.PENDING, attempts=None).delete()
    return bool(over)


@receiver(corrected)
def _announce_correction(interview: Interview, **_: Any) -> None:
    announce(interview, "interview.corrected")


@transaction.atomic
def replay(delivery_id: int) -> None:
    """Sends a delivery again now, under the same id and with new retries."""
    for delivery in Delivery.objects.select_for_update().filter(pk=delivery_id):
        delivery.status, delivery.failures = Delivery.Status.PENDING, 0
        Webhook.objects.filter(pk=delivery.webhook_id).update(paused_until=None)
        _enqueue(delivery, pause=0)


def sign(secret: str, message_id: str, payload: str) -> dict[str, str]:
    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.{payload}".encode(), "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


async def send(webhook: Webhook, message_id: str, payload: str) -> PostResult:
    """Posts the payload once. Slack checks no signature, and names what went wrong in its reply."""
    if webhook.is_slack:
        return await post(webhook.url, payload, {}, reads_error=True)
    return await post(webhook.url, payload, sign(webhook.secret, message_id, payload))


# The queue's own retry is for a shutdown or a database outage. A failed POST schedules the next itself.
@task("interview.deliver", retry_seconds=5)
async def deliver(conversation: str, delivery: int, ticket: int) -> None:
    if row := await in_database(_take, delivery, ticket):
        webhook = row.webhook
        if webhook.active:
            outcome = await send(webhook, row.message_id, row.payload)
        else:
            outcome = PostResult(None, "The webhook is switched off.")
        await in_database(_log, delivery, ticket, outcome, sent_to=webhook)


@transaction.atomic
def _take(delivery_id: int, ticket: int) -> Delivery | None:
    """Returns the delivery if it is to be tried now. While its webhook is paused, it is put off instead."""
    due = Delivery.objects.filter(pk=delivery_id, ticket=ticket, status=Delivery.Status.PENDING)
    delivery = due.select_for_update(of=["self"]).select_related("webhook").first()
    if delivery and delivery.webhook.active and (paused_until := delivery.webhook.paused_until):
        seconds = (paused_until - timezone.now()).total_seconds()
        if seconds > 0:
            # Spread out, or all that were held back would arrive at once.
            _enqueue(delivery, pause=round(seconds + random.uniform(1, _OVERLOAD_SECONDS)))
            return None
    return delivery


@transaction.atomic
def _log(delivery_id: int, ticket: int, outcome: PostResult, *, sent_to: Webhook) -> None:
    delivery = Delivery.objects.select_for_update().filter(pk=delivery_id).first()
    if delivery is None:
        return
    delivery.attempts.create(status_code=outcome.status_code, problem=outcome.problem)
    if delivery.ticket != ticket:
        return
    is_final = sent_to.is_slack and slack.refuses_the_message(outcome)
    if sent_to.is_slack and slack.refuses_the_address(outcome):
        switch_off(sent_to, Webhook.WhyOff.REFUSED)
    elif outcome.status_code == _GONE:
        switch_off(sent_to, Webhook.WhyOff.GONE)
    elif outcome.problem and sent_to.active and not is_final:
        if pause := pause_after(delivery.failures + 1):
            if outcome.status_code in _OVERLOADED:
                _hold_back(sent_to, seconds=max(outcome.retry_after, min(pause, _OVERLOAD_SECONDS)))
            delivery.failures += 1
            _enqueue(delivery, pause=max(pause, outcome.retry_after))
            return
        if is_failing(sent_to):
            switch_off(sent_to, Webhook.WhyOff.FAILING)
    delivery.status = Delivery.Status.FAILED if outcome.problem else Delivery.Status.DELIVERED
    delivery.save()


def _hold_back(webhook: Webhook, *, seconds: int) -> None:
    until = timezone.now() + timedelta(seconds=seconds)
    same_address = Webhook.objects.filter(pk=webhook.pk, url=webhook.url)
    same_address.exclude(paused_until__gt=until).update(paused_until=until)


def _enqueue(delivery: Delivery, *, pause: int) -> None:
    delivery.ticket += 1
    delivery.save()
    deliver.configure(schedule_in={"seconds": pause} if pause else None).defer(
        conversation=str(delivery.interview_id), delivery=delivery.pk, ticket=delivery.ticket
    )
