"""An interview as exports, webhooks and the API give it."""

from typing import Any

from django.conf import settings

from chat.interview.answers.alerts import RaisedAlert, alerts_of
from chat.interview.answers.answer_sheet import ending_of, sheet_of, worded_for_staff
from chat.interview.answers.frames import Frame
from chat.interview.answers.rows import Row
from chat.interview.models import Answer, Interview
from chat.interview.outbound.columns import FOLLOW_UPS

_UNKNOWN = "(unknown)"  # No question can have this key.


def describe(interview: Interview) -> dict[str, Any]:
    with worded_for_staff(interview) as sheet:
        answers = answers_in(interview, sheet.walk.top)
    return {
        "id": str(interview.pk),
        "status": interview.status,
        "started_at": interview.started_at.isoformat(),
        "completed_at": interview.completed_at.isoformat() if interview.completed_at else None,
        "utm": interview.utm,
        "language": interview.language or settings.LANGUAGE_CODE,
        "version": interview.version.number,
        "invitee": invitee_of(interview),
        "ending": ending.item.key if (ending := ending_of(interview)) else None,
        **({"alerts": list(map(describe_alert, alerts_of(interview)))} if sheet.spec.outline.alerts else {}),
        "answers": answers,
    }


def describe_alert(alert: RaisedAlert) -> dict[str, Any]:
    return {
        "key": alert.name,
        "raised_at": alert.at.isoformat(),
        "by_model": alert.by_model,
        "said": alert.said,
    }


def follow_ups_of(row: Row) -> list[dict[str, str]]:
    return [{"question": one.worded.question, "said": one.shown} for one in row.follow_ups]


def answers_in(interview: Interview, frame: Frame) -> dict[str, dict[str, Any]]:
    """Returns what is settled in the whole interview or in one entry, by key."""
    sheet, answers = sheet_of(interview), {}
    derived = {value.path.rpartition(".")[2]: value.value for value in sheet.derived(frame)}
    for key in [*frame.hidden, *frame.scope.places]:
        if key in derived:
            answers[key] = {"state": Answer.State.ANSWERED.value, "value": derived[key], "said": ""}
        elif (row := frame.rows.get(key)) and (answer := row.answer):
            value = None if answer.value is None else row.exported(interview.pk)
            answers[key] = {"state": answer.state, "value": value, "said": answer.said}
            if row.worded.probe:
                answers[key]["follow_ups"] = follow_ups_of(row)
        elif key in frame.first_gates and (gate := frame.first_gates[key].answer):
            entries = [_entry(interview, entry) for entry in frame.entries[key]]
            value = entries if gate.state == Answer.State.ANSWERED else None
            answers[key] = {"state": gate.state, "value": value, "said": gate.said}
    return answers


def invitee_of(interview: Interview) -> dict[str, str] | None:
    invitee = getattr(getattr(interview, "personal_link", None), "invitee", None)
    return {"email": invitee.email, "name": invitee.name} if invitee else None


def _entry(interview: Interview, frame: Frame) -> dict[str, Any]:
    """Returns an entry's values and follow-ups. It lists the unknown, since skipped is None too."""
    answers = answers_in(interview, frame)
    values = {key: answer["value"] for key, answer in answers.items()}
    unknown = [key for key, answer in answers.items() if answer["state"] == Answer.State.UNKNOWN]
    follow_ups = {key: answer["follow_ups"] for key, answer in answers.items() if answer.get("follow_ups")}
    return values | {name: found for name, found in [(_UNKNOWN, unknown), (FOLLOW_UPS, follow_ups)] if found}
