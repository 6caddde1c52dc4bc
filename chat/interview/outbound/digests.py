"""Gathers the notifications that wait for an address into one email a day, and sends it."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from procrastinate.contrib.django import app

from chat.agents import in_database
from chat.background import send_email, task
from chat.conversations import is_a_time_zone
from chat.interview.models import Digest, Journey, MailRule, Notification
from chat.interview.outbound.digest_text import subject_and_body
from chat.interview.outbound.mail_retries import record_try, start_again
from chat.interview.outbound.mail_rules import has_a_rule


@app.periodic(cron="*/5 * * * *")
@task("interview.gather_digests", queueing_lock="journey.digests")
async def gather_digests(timestamp: int) -> None:
    await in_database(gather_due, timezone.now())


def gather_due(now: datetime) -> None:
    """Makes and enqueues a digest for each address whose hour has passed while something was waiting."""
    _waiting().filter(~has_a_rule()).delete()
    for journey_id, address in _waiting().values_list("interview__journey", "address").distinct():
        _gather(journey_id, address, now)


def unsent_digests(journey: Journey) -> QuerySet[Digest]:
    """Returns the digests whose latest try failed, and that still have something to tell."""
    entries = Notification.objects.filter(has_a_rule(), digest=OuterRef("pk"))
    return journey.digests.filter(Exists(entries)).exclude(problem="")


def send_digest_again(digest_id: int) -> None:
    start_again(Digest.objects.filter(pk=digest_id), _enqueue)


# The queue's own retry is for a shutdown or a database outage. A failed email schedules the next itself.
@task("interview.send_digest", retry_seconds=5)
async def send_digest(digest: int, ticket: int) -> None:
    if prepared := await in_database(_prepare, digest, ticket):
        row, subject, body = prepared
        # Fixed, so that a copy sent again after a crash is known for the same message.
        message_id = f"<{row.message_id}@journey.invalid>"
        failure = await send_email(row.address, subject, body, message_id=message_id)
        await in_database(record_try, Digest.objects.filter(pk=digest), ticket, failure, _enqueue)


def _waiting() -> QuerySet[Notification]:
    return Notification.objects.filter(is_for_digest=True, digest=None)


@transaction.atomic
def _gather(journey_id: int, address: str, now: datetime) -> None:
    if (rule := _rule_with_the_hour(journey_id, address)) is None:
        return
    day, moment = _latest_hour(rule, now)
    due = _waiting().filter(interview__journey=journey_id, address=address, created_at__lt=moment)
    ids = list(due.select_for_update(of=["self"]).values_list("pk", flat=True))
    own = Digest.objects.filter(journey=journey_id, address=address)
    if ids and not own.filter(day__gte=day).exists():
        digest, is_new = own.get_or_create(journey_id=journey_id, address=address, day=day)
        if is_new:
            Notification.objects.filter(pk__in=ids).update(digest=digest)
            _enqueue(digest, 0)


def _rule_with_the_hour(journey_id: int, address: str) -> MailRule | None:
    """Returns the address's oldest digest rule. One that now sends at once still times its last digest."""
    rules = MailRule.objects.filter(journey=journey_id, recipients__address=address.lower())
    return rules.order_by("-is_digest", "pk").first()


def _latest_hour(rule: MailRule, now: datetime) -> tuple[date, datetime]:
    """Returns the day and the moment at which the rule's hour last came."""
    zone = _zone_of(rule)
    day = now.astimezone(zone).date()
    # By timestamp, which also places an hour that the clocks skip or repeat.
    if datetime.combine(day, time(rule.hour), zone).timestamp() > now.timestamp():
        day -= timedelta(days=1)
    return day, datetime.combine(day, time(rule.hour), zone)


def _zone_of(rule: MailRule | None) -> ZoneInfo:
    """Returns the rule's time zone, or UTC, since a database can move to a machine that lacks the zone."""
    return ZoneInfo(rule.time_zone if rule and is_a_time_zone(rule.time_zone) else "UTC")


def _prepare(digest_id: int, ticket: int) -> tuple[Digest, str, str] | None:
    """Returns the digest with its subject and body, or None if it is no longer to be sent."""
    due = Digest.objects.filter(pk=digest_id, ticket=ticket, status=Digest.Status.PENDING)
    if (digest := due.select_related("journey__published").first()) is None:
        return None
    entries = digest.notifications.filter(has_a_rule())
    if not entries.exists():
        digest.delete()
        return None
    with timezone.override(_zone_of(_rule_with_the_hour(digest.journey_id, digest.address))):
        return digest, *subject_and_body(digest.journey, entries)


def _enqueue(digest: Digest, pause: int) -> None:
    digest.ticket += 1
    digest.save()
    job = send_digest.configure(schedule_in={"seconds": pause} if pause else None)
    job.defer(digest=digest.pk, ticket=digest.ticket)
