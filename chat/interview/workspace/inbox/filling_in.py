"""Staff fill in an interview for somebody, as on the phone: a question at a time, with no model."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import conversations
from chat.conversations import Conflict, Refusal, locked, withdraw_cards
from chat.interview.access.activity import Action
from chat.interview.access.roles import name_of
from chat.interview.agent import Interviewer
from chat.interview.answers.answer_sheet import AnswerSheet, interview_of, sheet_of
from chat.interview.answers.rows import Row
from chat.interview.models import Interview
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.notice import Notice
from chat.interview.respondent import admission, commands
from chat.interview.text import whole_number
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page


@journey_page("add_interview", READS_AND_POSTS)
def start(visit: Visit) -> HttpResponse:
    visit.require("view_interview")
    if (version := visit.journey.published) is None:
        raise Conflict(_("Publish the journey first."))
    data = visit.request.POST
    if not visit.is_post or (version.consent and data.get("consent") != version.consent_digest):
        return visit.render("inbox/start_filling", version=version, status=422 if visit.is_post else 200)
    given = {key: data.get(f"hidden-{key}") for key in version.hidden}
    options = {"version": version.pk, "utm": {}, "prefill": {}, "hidden": admission.hidden_in(given, version)}
    with transaction.atomic():
        # It is nobody's, so that it outlives this account, and nobody can open it as its respondent.
        chat = conversations.start(
            Interviewer, options=options, time_zone=timezone.get_current_timezone_name()
        )
        with locked(chat.id) as conversation:
            withdraw_cards(conversation)
            Interview.objects.filter(pk=chat.id).update(entered_by=name_of(visit.user))
        visit.log(Action.CHANGED, _("Started to fill one in."), chat.id)
    return visit.go_to("fill", chat.id)


@journey_page("add_interview", READS_AND_POSTS)
def fill(visit: Visit, interview_id: UUID) -> HttpResponse:
    visit.require("view_interview")
    found = visit.journey.interviews.exclude(entered_by="").select_related("version")
    interview, data, problem = get_object_or_404(found, pk=interview_id), visit.request.POST, ""
    if visit.is_post and "searching" not in data:
        try:
            return _take(visit, interview)
        except Refusal as refusal:
            problem = str(refusal)
    sheet = sheet_of(interview)
    row = sheet.row(data.get("key") or visit.request.GET.get("key", "")) or next(iter(sheet.askable), None)
    return visit.render(
        "inbox/fill",
        status=422 if problem else 200,
        problem=problem,
        interview=interview,
        sheet=sheet,
        row=row,
        data=data if visit.is_post else _as_entered(row),
        notices=_notices_before(sheet, row),
    )


def _take(visit: Visit, interview: Interview) -> HttpResponse:
    data = visit.request.POST
    if "revision" not in data:
        commands.enter_as_staff(interview.pk, key=data.get("key", ""), posted=data)
        visit.log_once(Action.CHANGED, _("Filled in answers."), interview.pk)
        return visit.go_to("fill", interview.pk)
    with locked(interview.pk) as conversation:
        commands.complete(interview_of(conversation), revision=whole_number(data.get("revision", "")))
        interview_of(conversation).save()
    messages.success(visit.request, _("The interview is completed."))
    return visit.go_to("interview", interview.pk)


def _as_entered(row: Row | None) -> FormData:
    if row is None:
        return FormData()
    if row.answer and row.answer.value is not None:
        return FormData(row.question.form_data(row.answer.value))
    return FormData(row.question.for_card()["default"] or {})


def _notices_before(sheet: AnswerSheet, row: Row | None) -> list[Any]:
    """Returns the notices to read out, which stand between the row and the one before it."""
    index = sheet.rows.index(row) if row else len(sheet.rows)
    return [
        one.item for one in sheet.walk.passages if one.before_row == index and isinstance(one.item, Notice)
    ]
