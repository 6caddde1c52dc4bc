import uuid
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.conversation import limits
from chat.conversation.registry import default_model
from chat.conversation.visitors import Visitor
from chat.interview import commands
from chat.interview.models import Answer, Interview, Journey, Question, Version
from chat.interview.sheet import Row
from chat.models import Conversation
from chat.views.dialogs import dialog
from chat.views.intents import intent
from chat.views.pages import whole_number
from chat.views.refusals import shows_refusals
from chat.views.visitors import enter, visitor_of, with_guest_cookie
from chat.views.waiting import waits_for_run

DOUBLE_CLICK = timedelta(seconds=10)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def start(request: HttpRequest, slug: str) -> HttpResponse:
    journey = get_object_or_404(
        Journey.objects.select_related("published").exclude(published=None), slug=slug
    )
    version = journey.published
    assert version
    if request.method == "POST":
        return enter(request, lambda visitor: _start_once(visitor, version, request.POST.get("key", "")))

    def show(visitor: Visitor) -> HttpResponse:
        context = {
            "version": version,
            "has_model": default_model() is not None,
            "earlier": _interviews(visitor, version).last() if version.resume else None,
            "key": uuid.uuid4().hex,
        }
        return render(request, "interview/start.html", context)

    # The cookie comes with the page: a second click drops the response to the first, and any cookie in it.
    return with_guest_cookie(request, show)


@transaction.atomic
def _start_once(visitor: Visitor, version: Version, key: str) -> Conversation:
    # The count locks its row, so the second click waits here until the first has committed.
    is_repeat = key and limits.count(f"click {visitor.guest} {key}", DOUBLE_CLICK) > 1
    if is_repeat and (interview := _interviews(visitor, version).last()):
        return interview.conversation
    return commands.start_interview(visitor, version=version)


def _interviews(visitor: Visitor, version: Version) -> QuerySet[Interview]:
    """Theirs, on any version of the journey, oldest first."""
    return Interview.objects.filter(
        version__journey=version.journey_id, conversation__in=visitor.conversations()
    ).order_by("started_at")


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

    return dialog(request, conversation_id, template="interview/edit_answer.html", fill=fill, submit=submit)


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
