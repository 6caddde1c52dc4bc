"""Emails staff about an alert, at once and whether or not the interview is ever confirmed."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from chat.agents import in_database
from chat.background import send_email, task
from chat.interview.answers.alerts import RaisedAlert, alert_of, alert_raised
from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.models import AlertEmail, Interview, Journey, Role
from chat.interview.outbound.mail_retries import record_try, start_again
from chat.interview.outbound.staff_text import alert_words, workspace_url


def alert_addresses(journey: Journey) -> list[str]:
    """Returns the journey's own addresses, or with none, its owners'."""
    if journey.recipients:
        return list(dict.fromkeys(journey.recipients))
    owners = [member.user for member in journey.members.filter(role=Role.OWNER).select_related("user")]
    addresses = (getattr(user, user.get_email_field_name(), "") for user in owners if user.is_active)
    return sorted(set(filter(None, addresses)))


def unsent_alerts(journey: Journey) -> QuerySet[AlertEmail]:
    """Returns the emails whose latest try failed."""
    return AlertEmail.objects.filter(interview__journey=journey).exclude(problem="")


def send_alert_again(email_id: int) -> None:
    start_again(AlertEmail.objects.filter(pk=email_id), _enqueue)


# The queue's own retry is for a shutdown or a database outage. A failed email schedules the next itself.
@task("interview.send_alert", retry_seconds=5)
async def send_alert(conversation: str, email: int, ticket: int) -> None:
    if letter := await in_database(_prepare, email, ticket):
        # Fixed, so that a copy sent again after a crash is known for the same message.
        failure = await send_email(*letter, message_id=f"<{conversation}.{email}@journey.invalid>")
        await in_database(record_try, AlertEmail.objects.filter(pk=email), ticket, failure, _enqueue)


@receiver(alert_raised)
def _tell_staff(interview: Interview, alert: RaisedAlert, **details: Any) -> None:
    for address in alert_addresses(interview.version.journey):
        _enqueue(AlertEmail(interview=interview, alert=alert.name, address=address), 0)


def _prepare(email_id: int, ticket: int) -> tuple[str, str, str] | None:
    """Returns the address, the subject and the body, or None if the email is no longer to be sent."""
    due = AlertEmail.objects.filter(pk=email_id, ticket=ticket, status=AlertEmail.Status.PENDING)
    if (email := due.select_related("interview__version__journey").first()) is None:
        return None
    interview = email.interview
    with worded_for_staff(interview):
        subject, words = alert_words(interview, alert_of(interview, email.alert))
    link = workspace_url("interview", interview.version.journey.slug, interview.pk)
    return email.address, subject, f"{words}\n\n{link}"


def _enqueue(email: AlertEmail, pause: int) -> None:
    email.ticket += 1
    email.save()
    send_alert.configure(schedule_in={"seconds": pause} if pause else None).defer(
        conversation=str(email.interview_id), email=email.pk, ticket=email.ticket
    )
