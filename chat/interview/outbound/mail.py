"""One email for each completed interview, to each of the addresses that staff set on its journey."""

from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.agents import in_database
from chat.background import MailFailure, pause_after, send_email, task
from chat.conf import setting
from chat.conversations import NotFound, locked
from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.answers.rows import Row
from chat.interview.models import Interview, Journey, Notification


def notify(interview: Interview) -> None:
    """Enqueues the emails, the first time that it is called. Call it with the conversation's row locked."""
    if interview.journey and interview.journey.recipients and not interview.notified_at:
        for address in dict.fromkeys(interview.journey.recipients):
            _enqueue(Notification(interview=interview, address=address), pause=0)
        interview.notified_at = timezone.now()
        interview.save(update_fields=["notified_at"])


def unsent(journey: Journey) -> QuerySet[Notification]:
    """Returns the emails whose latest try failed, to the addresses that the journey still has."""
    return Notification.objects.filter(interview__journey=journey, address__in=journey.recipients).exclude(
        problem=""
    )


@transaction.atomic
def send_again(notification_id: int) -> None:
    """Sends it now, with new retries, unless it has been sent meanwhile."""
    rows = Notification.objects.select_for_update().exclude(status=Notification.Status.SENT)
    for notification in rows.filter(pk=notification_id):
        notification.status, notification.failures, notification.problem = Notification.Status.PENDING, 0, ""
        _enqueue(notification, pause=0)


# The queue's own retry is for a shutdown or a database outage. A failed email schedules the next itself.
@task("interview.send_notification", retry_seconds=5)
async def send_notification(conversation: str, notification: int | None = None, ticket: int = 0) -> None:
    """Sends one email. A job that the first release queued has only the conversation, and is for them all."""
    if notification is None:
        await in_database(_notify_by_id, UUID(conversation))
    elif email := await in_database(_prepare, notification, ticket):
        # Fixed, so that a copy sent again after a crash is known for the same message.
        failure = await send_email(*email, message_id=f"<{conversation}@journey.invalid>")
        await in_database(_record, notification, ticket, failure)


def _notify_by_id(conversation_id: UUID) -> None:
    with suppress(NotFound), locked(conversation_id) as conversation:
        notify(Interview.of(conversation))


def _prepare(notification_id: int, ticket: int) -> tuple[str, str, str] | None:
    """Returns the address, the subject and the body, or None if the email is no longer to be sent."""
    due = Notification.objects.filter(pk=notification_id, ticket=ticket, status=Notification.Status.PENDING)
    notification = due.select_related("interview__journey", "interview__version").first()
    if notification is None:
        return None
    interview = notification.interview
    if interview.journey is None or notification.address not in interview.journey.recipients:
        notification.delete()
        return None
    subject = _("Completed: %(title)s") % {"title": interview.version.title}
    return notification.address, subject, _body(interview)


@transaction.atomic
def _record(notification_id: int, ticket: int, failure: MailFailure | None) -> None:
    notification = Notification.objects.select_for_update().filter(pk=notification_id).first()
    if notification is None or (failure and notification.ticket != ticket):
        return
    if failure is None:
        notification.status, notification.problem = Notification.Status.SENT, ""
    else:
        notification.failures, notification.problem = notification.failures + 1, failure.problem
        if not failure.is_permanent and (pause := pause_after(notification.failures)):
            _enqueue(notification, pause=pause)
            return
        notification.status = Notification.Status.FAILED
    notification.save()


def _enqueue(notification: Notification, *, pause: int) -> None:
    notification.ticket += 1
    notification.save()
    send_notification.configure(schedule_in={"seconds": pause} if pause else None).defer(
        conversation=str(notification.interview_id), notification=notification.pk, ticket=notification.ticket
    )


def _body(interview: Interview) -> str:
    """Returns the answers as plain text. What the person wrote goes only here, never in a header."""
    with worded_for_staff(interview) as sheet:
        lines = [_line(row, interview) for row in sheet.settled]
        lines += [f"{value.label}\n{value.shown}" for value in sheet.all_derived()]
    path = reverse("interview:manage:interview", args=[interview.version.journey.slug, interview.pk])
    return "\n\n".join([*lines, (setting("JOURNEY_URL") or "") + path])


def _line(row: Row, interview: Interview) -> str:
    return "\n".join([row.label, row.shown, *([row.exported(interview.pk)["url"]] if row.file_id else [])])
