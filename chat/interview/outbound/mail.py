"""Tells each address of a completed interview once: by an email of its own, or by holding it for a digest."""

from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.agents import in_database
from chat.background import send_email, task
from chat.conversations import NotFound, locked
from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.models import Interview, Journey, Notification
from chat.interview.outbound.mail_retries import record_try, start_again
from chat.interview.outbound.mail_rules import Match, has_a_rule, matches_for
from chat.interview.outbound.staff_text import paragraphs_of, unchecked_note, workspace_url


def notify(interview: Interview) -> None:
    """Enqueues the emails to those who have not had one. Call it with the conversation's row locked.

    The journey's own addresses are told the first time. Its rules are tested each time.
    """
    if interview.journey is None:
        return
    matches = matches_for(interview)
    if interview.journey.recipients and not interview.notified_at:
        for address in dict.fromkeys(interview.journey.recipients):
            _tell(interview, address, matches.pop(address.lower(), []), gets_all=True)
        interview.notified_at = timezone.now()
        interview.save(update_fields=["notified_at"])
    spellings = {address.lower(): address for address in interview.journey.recipients}
    for address, own in matches.items():
        _tell(interview, spellings.get(address, address), own, gets_all=False)


def unsent(journey: Journey) -> QuerySet[Notification]:
    """Returns the emails whose latest try failed, to the addresses that are still to get them."""
    is_wanted = Q(address__in=journey.recipients) | has_a_rule()
    return Notification.objects.filter(is_wanted, interview__journey=journey).exclude(problem="")


def send_again(notification_id: int) -> None:
    start_again(Notification.objects.filter(pk=notification_id, is_for_digest=False), _enqueue)


# The queue's own retry is for a shutdown or a database outage. A failed email schedules the next itself.
@task("interview.send_notification", retry_seconds=5)
async def send_notification(conversation: str, notification: int | None = None, ticket: int = 0) -> None:
    """Sends one email. A job that the first release queued has only the conversation, and is for them all."""
    if notification is None:
        await in_database(_notify_by_id, UUID(conversation))
    elif email := await in_database(_prepare, notification, ticket):
        # Fixed, so that a copy sent again after a crash is known for the same message.
        failure = await send_email(*email, message_id=f"<{conversation}@journey.invalid>")
        await in_database(record_try, Notification.objects.filter(pk=notification), ticket, failure, _enqueue)


def _tell(interview: Interview, address: str, matches: list[Match], *, gets_all: bool) -> None:
    """Makes the address's one notification. An email at once goes before a place in a digest."""
    is_at_once = gets_all or any(not match.recipient.rule.is_digest for match in matches)
    is_unchecked = not gets_all and all(match.is_unchecked for match in matches)
    notification, is_new = Notification.objects.select_for_update().get_or_create(
        interview=interview, address=address, defaults={"is_for_digest": True, "is_unchecked": is_unchecked}
    )
    notification.recipients.add(*(match.recipient for match in matches))
    is_waiting = is_new or (notification.is_for_digest and notification.digest_id is None)
    if is_at_once and is_waiting:
        notification.is_for_digest, notification.is_unchecked = False, is_unchecked
        _enqueue(notification, 0)


def _notify_by_id(conversation_id: UUID) -> None:
    with suppress(NotFound), locked(conversation_id) as conversation:
        notify(Interview.of(conversation))


@transaction.atomic
def _prepare(notification_id: int, ticket: int) -> tuple[str, str, str] | None:
    """Returns the address, the subject and the body, or None if the email is no longer to be sent."""
    due = Notification.objects.filter(
        pk=notification_id, ticket=ticket, status=Notification.Status.PENDING, is_for_digest=False
    )
    notification = due.select_related("interview__journey", "interview__version").first()
    if notification is None:
        return None
    interview, by_rules = notification.interview, notification.recipients
    gets_all = interview.journey and notification.address in interview.journey.recipients
    if not gets_all and not by_rules.filter(rule__is_digest=False).exists():
        if by_rules.exists():
            due.update(is_for_digest=True, problem="", failures=0)
        else:
            notification.delete()
        return None
    with worded_for_staff(interview):
        subject = _("Completed: %(title)s") % {"title": interview.version.title}
        note = f"{unchecked_note()}\n\n" if notification.is_unchecked else ""
        return notification.address, subject, note + _body(interview)


def _enqueue(notification: Notification, pause: int) -> None:
    notification.ticket += 1
    notification.save()
    send_notification.configure(schedule_in={"seconds": pause} if pause else None).defer(
        conversation=str(notification.interview_id), notification=notification.pk, ticket=notification.ticket
    )


def _body(interview: Interview) -> str:
    """Returns the answers as plain text. What the person wrote goes only here, never in a header."""
    link = workspace_url("interview", interview.version.journey.slug, interview.pk)
    return "\n\n".join([*paragraphs_of(interview), link])
