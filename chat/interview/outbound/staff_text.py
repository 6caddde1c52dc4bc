"""An interview as plain text for staff, with the links to it."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from chat.conf import setting
from chat.interview.answers.alerts import RaisedAlert
from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.answers.privacy import named_after, private_names, shareable_rows, shareable_values
from chat.interview.answers.rows import Row
from chat.interview.models import Interview


def paragraphs_of(interview: Interview, *, links_files: bool = True) -> list[str]:
    """Returns each answer, and then each computed and hidden value, under its label. None is private."""
    with worded_for_staff(interview):
        answers = [_paragraph(row, interview, links_files) for row in shareable_rows(interview)]
        values = [f"{value.label}\n{value.shown}" for value in shareable_values(interview)]
        left_out = (
            [_("Private answers are shown only in the workspace.")]
            if private_names(interview.version)
            else []
        )
    return [*answers, *values, *left_out]


def alert_words(interview: Interview, alert: RaisedAlert) -> tuple[str, str]:
    """Returns a heading and a sentence. The alert is not named if that would give away a private answer."""
    heading = _("Alert: %(title)s") % {"title": interview.version.title}
    if alert.name in private_names(interview.version):
        return heading, _("An interview has raised an alert. Please read it now.")
    return heading, _("An interview has raised “%(name)s”. Please read it now.") % {"name": alert.label}


def workspace_url(page: str, *arguments: Any) -> str:
    """Returns the address of a page of the workspace, which is only a path unless JOURNEY_URL is set."""
    return (setting("JOURNEY_URL") or "") + reverse(f"interview:manage:{page}", args=arguments)


def unchecked_note() -> str:
    return _(
        "A condition in the journey’s Settings could not be tested on this interview, so it is sent anyway."
    )


def _paragraph(row: Row, interview: Interview, links_files: bool) -> str:
    link = [row.exported(interview.pk)["url"]] if links_files and row.file_id else []
    return "\n".join([named_after(row, interview).label, row.shown, *link])
