"""An interview as plain text for staff, with the links to it."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from chat.conf import setting
from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.answers.rows import Row
from chat.interview.models import Interview


def paragraphs_of(interview: Interview, *, links_files: bool = True) -> list[str]:
    """Returns each answer, and then each computed and hidden value, under its label."""
    with worded_for_staff(interview) as sheet:
        answers = [_paragraph(row, interview, links_files) for row in sheet.settled]
        return answers + [f"{value.label}\n{value.shown}" for value in sheet.all_derived()]


def workspace_url(page: str, *arguments: Any) -> str:
    """Returns the address of a page of the workspace, which is only a path unless JOURNEY_URL is set."""
    return (setting("JOURNEY_URL") or "") + reverse(f"interview:manage:{page}", args=arguments)


def unchecked_note() -> str:
    return _(
        "A condition in the journey’s Settings could not be tested on this interview, so it is sent anyway."
    )


def _paragraph(row: Row, interview: Interview, links_files: bool) -> str:
    link = [row.exported(interview.pk)["url"]] if links_files and row.file_id else []
    return "\n".join([row.label, row.shown, *link])
