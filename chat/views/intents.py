"""What a person does in a conversation: each is a plain form that htmx improves."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chat.conversation import branches, commands
from chat.conversation.database import in_database
from chat.conversation.errors import Forbidden, NotFound, Refusal
from chat.conversation.visitors import Visitor
from chat.conversation.watching import wait_until_idle
from chat.models import Conversation
from chat.views.dialogs import dialog
from chat.views.pages import render_conversation, whole_number
from chat.views.refusals import is_htmx, refuse
from chat.views.visitors import visitor_of

WAIT_SECONDS = 20


def intent(command: Callable[..., None]) -> Callable[..., Awaitable[HttpResponse]]:
    """Makes a view of `command(visitor, conversation_id, form, **url_arguments)`."""

    def carry_out(
        request: HttpRequest, conversation_id: UUID, arguments: dict[str, Any]
    ) -> HttpResponse | None:
        try:
            command(visitor_of(request), conversation_id, request.POST, **arguments)
        except Refusal as refusal:
            if is_htmx(request) or isinstance(refusal, NotFound | Forbidden):
                return refuse(request, refusal)
            typed = request.POST.get("text") or request.POST.get("other", "")
            return render_conversation(
                request, conversation_id, status=refusal.status, problem=str(refusal), draft=typed
            )
        return None

    @require_POST
    @wraps(command)
    async def view(request: HttpRequest, conversation_id: UUID, **arguments: Any) -> HttpResponse:
        if refusal := await in_database(carry_out, request, conversation_id, arguments):
            return refusal
        if is_htmx(request):
            return HttpResponse(status=204)  # Every tab, this one too, sees the outcome on its socket.
        await wait_until_idle(conversation_id, WAIT_SECONDS)
        return redirect("chat:conversation", conversation_id)

    return view


@intent
def send(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    commands.send_message(visitor, conversation_id, text=form.get("text", ""), key=form.get("key", ""))


@intent
def answer(visitor: Visitor, conversation_id: UUID, form: QueryDict, call_id: str) -> None:
    commands.answer_card(visitor, conversation_id, call_id=call_id, data=form)


@intent
def stop(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    commands.stop_run(visitor, conversation_id, run_id=whole_number(form.get("run", "")))


@intent
def retry(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    commands.resume(visitor, conversation_id)


@intent
def regenerate(visitor: Visitor, conversation_id: UUID, form: QueryDict, message_id: int) -> None:
    branches.regenerate(visitor, conversation_id, message_id=message_id)


@intent
def switch(visitor: Visitor, conversation_id: UUID, form: QueryDict, message_id: int) -> None:
    branches.switch_branch(visitor, conversation_id, message_id=message_id)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def edit(request: HttpRequest, conversation_id: UUID, message_id: int) -> HttpResponse:
    def fill(conversation: Conversation) -> dict[str, Any]:
        return {"text": request.POST.get("text", branches.find_editable(conversation, message_id).text)}

    def submit() -> None:
        text = request.POST.get("text", "")
        branches.edit_message(visitor_of(request), conversation_id, message_id=message_id, text=text)

    return dialog(request, conversation_id, template="chat/edit_message.html", fill=fill, submit=submit)
