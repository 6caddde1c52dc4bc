"""Notes the alerts that an interview has raised."""

from datetime import datetime
from typing import NamedTuple

from django.dispatch import Signal
from django.utils import timezone

from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Interview, Triage

# Sent inside the transaction, with `interview` and `alert`, once for each alert of an interview.
alert_raised = Signal()


class RaisedAlert(NamedTuple):
    name: str
    label: str
    at: datetime
    by_model: bool
    said: str  # The person's words that the model went by.


def raise_alert(interview: Interview, name: str, *, by_model: bool, said: str) -> None:
    """Notes a new alert. Call it with the conversation's row locked, and then save the interview."""
    noted = {"at": timezone.now().isoformat(), "by_model": by_model, "said": said}
    interview.alerts = {**interview.alerts, name: noted}
    Triage.objects.filter(interview=interview).update(mark=Triage.Mark.NEW)
    tell_staff(interview, name)


def tell_staff(interview: Interview, name: str) -> None:
    """Announces the alert, unless the interview is a preview or has had no sign of a person yet."""
    if interview.journey_id is not None:
        alert_raised.send(Interview, interview=interview, alert=alert_of(interview, name))


def alerts_of(interview: Interview) -> list[RaisedAlert]:
    return sorted((alert_of(interview, name) for name in interview.alerts), key=lambda alert: alert.at)


def alert_of(interview: Interview, name: str) -> RaisedAlert:
    noted, label = interview.alerts[name], str(spec_of(interview.version).outline.alerts[name])
    return RaisedAlert(name, label, datetime.fromisoformat(noted["at"]), noted["by_model"], noted["said"])
