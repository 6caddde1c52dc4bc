from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.conversations import Conversation, Visitor
from chat.interview.answers.applicable_questions import Row
from chat.interview.answers.erasure import erase_own
from chat.interview.models import Answer, Interview, Question
from chat.interview.respondent import commands
from chat.interview.text import whole_number
from chat.views import dialog, intent, shows_refusals, visitor_of, waits_for_run


@intent
def skip(visitor: Visitor, conversation_id: UUID, form: QueryDict, key: str) -> None:
    commands.skip_question(visitor, conversation_id, key=key)


@intent
def confirm(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    commands.confirm(visitor, conversation_id, revision=whole_number(form.get("revision", "")))


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@waits_for_run
def edit(request: HttpRequest, conversation_id: UUID, key: str) -> HttpResponse:
    text, labels = (
        request.POST.get("text", ""),
        [label for label in request.POST.getlist("selected") if label],
    )

    def fill(conversation: Conversation) -> dict[str, Any]:
        interview = commands.interview_of(conversation)
        stored = _edit_form(interview, commands.find_question(interview, key))
        entered = {"text": text, "selected": labels} if request.method == "POST" else {}
        return {**stored, "was": stored["text"], **entered}

    def submit() -> None:
        correct = partial(commands.correct_answer, visitor_of(request), conversation_id, key=key)
        if "instead" in request.POST:
            correct(text=request.POST["instead"])
        elif labels and text == request.POST.get("was"):  # A radio button now replaces the old words.
            correct(labels=labels)
        else:
            correct(text=text, labels=labels)

    return dialog(
        request, conversation_id, template="interview/respondent/edit_answer.html", fill=fill, submit=submit
    )


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def erase(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    if request.method != "POST":
        return dialog(
            request,
            conversation_id,
            template="interview/respondent/erase.html",
            fill=lambda conversation: {"interview": commands.interview_of(conversation)},
            submit=lambda: None,
        )
    erase_own(visitor_of(request), conversation_id)
    response = render(request, "interview/respondent/erased.html")
    response["Clear-Site-Data"] = '"storage"'  # An unsent draft.
    return response


def _edit_form(interview: Interview, question: Question) -> dict[str, Any]:
    answer = interview.sheet.answers.get(question.key)
    is_answered = answer is not None and answer.state == Answer.State.ANSWERED
    if question.type != "choice":
        return {"question": question, "text": Row(question, answer).shown if is_answered else ""}
    picks = (answer.value if question.multi else [answer.value]) if answer and is_answered else []
    return {
        "question": question,
        "labels": interview.offered.get(question.key) or question.labels,
        "selected": [pick for pick in picks if isinstance(pick, str)],
        "text": ", ".join(pick["other"] for pick in picks if isinstance(pick, dict)),
    }
