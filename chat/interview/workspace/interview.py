"""One interview: its answers beside the person's words, its report and its transcript."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from chat import conversations
from chat.conversations import NotFound, Refusal
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.models import Journey
from chat.interview.reports.building import Reports
from chat.interview.respondent import commands
from chat.interview.workspace.pages import go_to, log, render_page, require


def show(request: HttpRequest, journey: Journey, interview_id: UUID) -> HttpResponse:
    interview = get_object_or_404(
        journey.interviews.select_related("conversation", "version"), pk=interview_id
    )
    context: dict[str, Any] = {}
    if request.method == "POST":
        require(request, "change_interview")
        key, text = request.POST.get("key", ""), request.POST.get("text", "")
        try:
            commands.correct_as_staff(interview_id, key=key, text=text)
        except Refusal as refusal:
            context = {"failed_key": key, "failed_text": text, "problem": str(refusal)}
        else:
            log(
                request,
                journey,
                _("Corrected “%(key)s” in interview %(id)s.") % {"key": key, "id": interview_id},
            )
            messages.success(request, _("The answer is corrected."))
            return go_to("interview", journey, interview_id)
    conversation, sheet = interview.conversation, sheet_of(interview)
    answers = interview.answers.prefetch_related("history")
    history: dict[str, list[Any]] = {answer.key: list(answer.history.all())[-2::-1] for answer in answers}
    return render_page(
        request,
        "interview",
        journey,
        _("Interview"),
        status=422 if "problem" in context else 200,
        interview=interview,
        conversation=conversation,
        rows=[(row, [(row.show(old), old) for old in history.get(row.path, ())]) for row in sheet.listed],
        sheet=sheet,
        reports=Reports(interview),
        account=getattr(conversation, "account", None),
        **context,
    )


@require_POST
def erase(request: HttpRequest, journey: Journey) -> HttpResponse:
    """Asks first."""
    ids = []
    for text in request.POST.getlist("interview"):
        with suppress(ValueError):
            ids.append(UUID(text))
    chosen = list(journey.interviews.filter(pk__in=ids).values_list("pk", flat=True))
    if not chosen:
        messages.warning(request, _("Tick the interviews to erase."))
    elif "sure" not in request.POST:
        return render_page(request, "erase", journey, _("Erase"), chosen=chosen)
    else:
        for conversation_id in chosen:
            with suppress(NotFound):
                conversations.erase(conversation_id)
        done = ngettext("Erased %(count)d interview.", "Erased %(count)d interviews.", len(chosen)) % {
            "count": len(chosen)
        }
        log(request, journey, done)
        messages.success(request, done)
    return go_to("inbox", journey)
