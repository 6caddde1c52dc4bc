"""What a person does in a conversation: each is a plain form that htmx improves."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from inspect import signature
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chat.engine.access.visitors import Visitor
from chat.engine.commands import approvals, branches, questions, turns
from chat.engine.core.text import whole_number
from chat.engine.errors import Forbidden, NotFound, Refusal
from chat.engine.transcript.locale import in_language_of
from chat.engine.transcript.uploads import Uploads
from chat.models import Conversation
from chat.web.views.dialogs import dialog
from chat.web.views.framing import frameable
from chat.web.views.pages import render_conversation
from chat.web.views.refusals import is_htmx, shows_refusals
from chat.web.views.visitors import visitor_of
from chat.web.views.waiting import AsyncView, done, waits_for_run


def intent(command: Callable[..., None]) -> AsyncView:
    """Makes a view of `command(visitor, conversation_id, form, **url_arguments)`.

    A command that has a parameter `files` is given the uploads of that name.
    """
    takes_files = "files" in signature(command).parameters

    @require_POST
    @never_cache
    @waits_for_run
    @wraps(command)
    @frameable
    def view(request: HttpRequest, /, conversation_id: UUID, **arguments: Any) -> HttpResponse:
        if takes_files:
            arguments["files"] = request.FILES.getlist("files")
        try:
            # The lock brings the conversation's language with it. Files are checked before that.
            with in_language_of(conversation_id) if request.FILES else nullcontext():
                command(visitor_of(request), conversation_id, request.POST, **arguments)
        except Refusal as refusal:
            call_id = arguments.get("call_id")
            return _show_refusal(request, conversation_id=conversation_id, refusal=refusal, call_id=call_id)
        return done(request, conversation_id)

    return view


@shows_refusals
def _show_refusal(
    request: HttpRequest, conversation_id: UUID, refusal: Refusal, call_id: str | None
) -> HttpResponse:
    """Answers a plain form with the whole page, which keeps what was typed."""
    if is_htmx(request) or isinstance(refusal, NotFound | Forbidden):
        raise refusal
    # A page cannot fill in a file input.
    problem = f"{refusal} {_('Please choose your files again.')}" if request.FILES else str(refusal)
    return render_conversation(
        request,
        conversation_id,
        status=refusal.status,
        problem=problem,
        draft=request.POST.get("text" if call_id is None else "other", ""),
        refused_forms={call_id: request.POST},
    )


@intent
def send(visitor: Visitor, conversation_id: UUID, form: QueryDict, files: Uploads) -> None:
    text, key = form.get("text", ""), form.get("key", "")
    seen = whole_number(form.get("seen", ""))
    turns.send_message(visitor, conversation_id, text=text, key=key, files=files, seen=seen)


@intent
def answer(visitor: Visitor, conversation_id: UUID, form: QueryDict, call_id: str, files: Uploads) -> None:
    turns.answer_card(visitor, conversation_id, call_id=call_id, data=form, files=files)


@intent
def answer_question(
    visitor: Visitor, conversation_id: UUID, form: QueryDict, call_id: str, number: int
) -> None:
    questions.answer_question(visitor, conversation_id, call_id=call_id, number=number, data=form)


@intent
def decide(visitor: Visitor, conversation_id: UUID, form: QueryDict, call_id: str) -> None:
    if form.get("decision") not in ("approve", "deny"):
        raise Refusal(_("Choose Approve or Deny."))
    approved = form["decision"] == "approve"
    approvals.decide(
        visitor, conversation_id, call_id=call_id, approved=approved, reason=form.get("reason", "")
    )


@intent
def stop(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    turns.stop_run(visitor, conversation_id, run_id=whole_number(form.get("run", "")))


@intent
def retry(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    turns.resume(visitor, conversation_id)


@intent
def regenerate(visitor: Visitor, conversation_id: UUID, form: QueryDict, message_id: int) -> None:
    branches.regenerate(visitor, conversation_id, message_id=message_id)


@intent
def switch(visitor: Visitor, conversation_id: UUID, form: QueryDict, message_id: int) -> None:
    branches.switch_branch(visitor, conversation_id, message_id=message_id)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@waits_for_run
def edit(request: HttpRequest, conversation_id: UUID, message_id: int) -> HttpResponse:
    def fill(conversation: Conversation) -> dict[str, Any]:
        return {"text": request.POST.get("text", branches.find_editable(conversation, message_id).text)}

    def submit() -> None:
        text = request.POST.get("text", "")
        branches.edit_message(visitor_of(request), conversation_id, message_id=message_id, text=text)

    return dialog(request, conversation_id, template="chat/edit_message.html", fill=fill, submit=submit)
