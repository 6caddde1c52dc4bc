"""Webhooks to the Standard Webhooks convention: enqueued with the commit, retried for a day, logged."""

import base64
import hmac
import json
import time
from typing import Any, Literal

from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone
from procrastinate import RetryStrategy
from procrastinate.contrib.django import app

from chat.agents import in_database
from chat.interview.answers.storing import corrected
from chat.interview.models import Delivery, Interview, Webhook
from chat.interview.outbound.http import PostResult, post
from chat.interview.outbound.payload import describe

MINUTE, HOUR = 60, 3600
PAUSES = (5, 30, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, 9 * HOUR)


def announce(interview: Interview, event: Literal["interview.completed", "interview.corrected"]) -> None:
    """Call it with the conversation's row locked. Several changes in one transaction make one event."""
    for webhook in Webhook.objects.filter(journey=interview.journey_id or 0, active=True).select_related(
        "journey"
    ):
        data = {"journey": webhook.journey.slug, "revision": interview.revision, **describe(interview)}
        delivery, is_new = webhook.deliveries.update_or_create(
            interview=interview,
            conversation_revision=interview.conversation.revision,
            defaults={
                "event": event,
                "payload": json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data}),
            },
        )
        if is_new:
            _enqueue(delivery, pause=0)


@receiver(corrected)
def _announce_correction(interview: Interview, **_: Any) -> None:
    announce(interview, "interview.corrected")


@transaction.atomic
def replay(delivery_id: int) -> None:
    """Sends it again now, under the same id and with a new day of retries."""
    for delivery in Delivery.objects.select_for_update().filter(pk=delivery_id):
        delivery.status, delivery.failures = Delivery.Status.PENDING, 0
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


# The queue's own retry is for a shutdown or a database outage. A failed POST schedules the next itself.
@app.task(name="interview.deliver", retry=RetryStrategy(wait=5))
async def deliver(conversation: str, delivery: int, ticket: int) -> None:
    due = Delivery.objects.filter(pk=delivery, ticket=ticket, status=Delivery.Status.PENDING)
    if row := await in_database(due.select_related("webhook").first):
        webhook = row.webhook
        if webhook.active:
            outcome = await post(webhook.url, row.payload, sign(webhook.secret, row.message_id, row.payload))
        else:
            outcome = PostResult(None, "The webhook is switched off.")
        await in_database(_log, delivery, ticket, outcome, may_retry=webhook.active)


@transaction.atomic
def _log(delivery_id: int, ticket: int, outcome: PostResult, *, may_retry: bool) -> None:
    delivery = Delivery.objects.select_for_update().filter(pk=delivery_id).first()
    if delivery is None:
        return
    delivery.attempts.create(status_code=outcome.status_code, problem=outcome.problem)
    if delivery.ticket != ticket:
        return
    if outcome.problem and may_retry and delivery.failures < len(PAUSES):
        delivery.failures += 1
        _enqueue(delivery, pause=PAUSES[delivery.failures - 1])
    else:
        delivery.status = Delivery.Status.FAILED if outcome.problem else Delivery.Status.DELIVERED
        delivery.save()


def _enqueue(delivery: Delivery, *, pause: int) -> None:
    delivery.ticket += 1
    delivery.save()
    job = deliver.configure(schedule_in={"seconds": pause}) if pause else deliver.configure()
    job.defer(conversation=str(delivery.interview_id), delivery=delivery.pk, ticket=delivery.ticket)
