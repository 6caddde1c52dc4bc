"""The routes for a respondent's answers: Edit, Skip, Remove, search, files, Confirm and Erase."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from chat.conversations import Conversation, Visitor, open_cards, snapshot
from chat.interview.agent import Interviewer
from chat.interview.answers.answer_sheet import interview_of, sheet_of
from chat.interview.answers.erasure import erase_own
from chat.interview.interviewer.state import state_of
from chat.interview.models import Interview
from chat.interview.question_types.base.question import FormData
from chat.interview.respondent import commands
from chat.interview.respondent.files import answer_file
from chat.interview.text import whole_number
from chat.views import dialog, intent, shows_refusals, visitor_of, waits_for_run


@intent
def skip(visitor: Visitor, conversation_id: UUID, form: QueryDict, key: str) -> None:
    commands.skip_question(visitor, conversation_id, key=key)


@require_POST
@never_cache
@shows_refusals
def presence(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    commands.note_presence(visitor_of(request), conversation_id)
    return HttpResponse()


@intent
def undo(visitor: Visitor, conversation_id: UUID, form: QueryDict, key: str) -> None:
    commands.undo(visitor, conversation_id, key=key, receipt=whole_number(form.get("receipt", "")))


@intent
def confirm(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    commands.confirm(visitor, conversation_id, revision=whole_number(form.get("revision", "")))


@intent
def language(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    commands.choose_language(visitor, conversation_id, language=form.get("language", ""))


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@waits_for_run
def edit(request: HttpRequest, conversation_id: UUID, key: str) -> HttpResponse:
    def fill(conversation: Conversation) -> dict[str, Any]:
        return _edit_form(interview_of(conversation), key, request.POST if request.method == "POST" else None)

    def submit() -> None:
        uploads = request.FILES.getlist("files")
        commands.correct_answer(
            visitor_of(request), conversation_id, key=key, posted=request.POST, uploads=uploads
        )

    return dialog(
        request, conversation_id, template="interview/respondent/edit_answer.html", fill=fill, submit=submit
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@waits_for_run
def remove(request: HttpRequest, conversation_id: UUID, key: str) -> HttpResponse:
    def fill(conversation: Conversation) -> dict[str, Any]:
        interview = interview_of(conversation)
        inside = [row for row in sheet_of(interview).settled if row.path.startswith(f"{key}.")]
        return {"row": commands.find_row(interview, key), "inside": inside}

    def submit() -> None:
        commands.remove_entry(visitor_of(request), conversation_id, key=key)

    return dialog(
        request, conversation_id, template="interview/respondent/remove_entry.html", fill=fill, submit=submit
    )


@require_POST
@never_cache
@shows_refusals
def search(request: HttpRequest, conversation_id: UUID, key: str) -> HttpResponse:
    """Draws the options that match: in place, or without JavaScript as the same form on a page of its own."""
    with snapshot(conversation_id) as conversation:
        visitor_of(request).check_owns(conversation)
        context = {
            "conversation": conversation,
            "agent": Interviewer,
            **_edit_form(interview_of(conversation), key, request.POST),
        }
        if card := next(
            (call for call in open_cards(conversation) if call.id == request.POST.get("card")), None
        ):
            context |= {"card": card.id, "action": reverse("chat:answer", args=[conversation_id, card.id])}
    template = "matches" if "HX-Request" in request.headers else "search_page"
    return render(request, f"interview/respondent/{template}.html", context)


@require_safe
@never_cache
@shows_refusals
def all_answers(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    """Lists every answer, for an interview too long for the panel beside it."""
    with snapshot(conversation_id) as conversation:
        owns, interview = visitor_of(request).check_reads(conversation), interview_of(conversation)
        context = {
            "conversation": conversation,
            "agent": Interviewer,
            "interview": interview,
            "sheet": sheet_of(interview),
            "owns": owns,
            "is_unabridged": True,
        }
        return render(request, "interview/respondent/all_answers.html", context)


@require_safe
@never_cache
@shows_refusals
def file(request: HttpRequest, conversation_id: UUID, file_id: UUID) -> HttpResponse:
    return answer_file(visitor_of(request), conversation_id, file_id)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def erase(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    if request.method != "POST":
        return dialog(
            request,
            conversation_id,
            template="interview/respondent/erase.html",
            fill=lambda conversation: {"interview": interview_of(conversation)},
            submit=lambda: None,
        )
    erase_own(visitor_of(request), conversation_id)
    response = render(request, "interview/respondent/erased.html")
    response["Clear-Site-Data"] = '"storage"'  # The browser may hold a message that was not sent.
    return response


def _edit_form(interview: Interview, path: str, posted: FormData | None) -> dict[str, Any]:
    row = commands.find_row(interview, path)
    question, answer = state_of(interview).question(row), row.answer
    stored = FormData(question.form_data(answer.value) if answer and answer.value is not None else {})
    return {
        "row": row,
        "question": question,
        # As it was posted, so that words that were refused are shown again.
        "data": stored if posted is None else FormData({**dict(posted.lists()), "files": []}),
        "was": stored.get("other", ""),
        "action": reverse("interview:edit", args=[interview.pk, path]),
    }
