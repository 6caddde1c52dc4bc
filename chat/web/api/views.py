"""Chats for `useChat`, and conversations to read."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from chat.engine.commands import turns
from chat.engine.core.steps import Ending
from chat.engine.transcript import reading
from chat.engine.transcript.locking import find_conversation
from chat.web.api.body import ChatBody
from chat.web.api.chats import find_chat, require_chat
from chat.web.api.endpoints import endpoint, read_body, stream
from chat.web.api.intents import carry_out
from chat.web.api.messages import exchanges
from chat.web.api.paging import Paging
from chat.web.api.replies import ReplyStream
from chat.web.api.tokens import Caller
from chat.web.live.page import open_page


@endpoint("POST")
def chat(request: HttpRequest, caller: Caller) -> HttpResponseBase:
    return _ui_stream(carry_out(caller, read_body(request, ChatBody)))


@endpoint("GET")
def resume(request: HttpRequest, caller: Caller, chat_id: str) -> HttpResponseBase:
    """Streams the reply that is under way, or returns 204 if there is none.

    An unknown chat gets 204 too, since a client also asks before it has sent anything.
    """
    conversation_id = find_chat(caller.visitor, chat_id)
    if conversation_id and (conversation := find_conversation(conversation_id)).active_run:
        return _ui_stream(ReplyStream.of_latest(caller, conversation))
    return HttpResponse(status=204)


@endpoint("POST")
def stop(request: HttpRequest, caller: Caller, chat_id: str) -> HttpResponse:
    turns.stop_run(caller.visitor, require_chat(caller.visitor, chat_id))
    return HttpResponse(status=204)


@endpoint("GET")
def status(request: HttpRequest, caller: Caller, **name: Any) -> dict[str, Any]:
    with open_page(caller.visitor, _find(caller, **name)) as page:
        conversation, run = page.conversation, page.conversation.last_run
        if conversation.active_run:
            state = "working"
        elif reading.open_calls(conversation):
            state = "waiting"
        else:
            state = "failed" if run and run.ending == Ending.FAILED else "idle"
    return {
        "id": conversation.pk,
        "agent": conversation.agent,
        "title": conversation.title,
        "status": state,
        "created_at": conversation.created_at,
        "updated_at": conversation.updated_at,
    }


@endpoint("GET")
def messages(request: HttpRequest, caller: Caller, **name: Any) -> dict[str, Any]:
    paging = Paging.of(request)
    with open_page(caller.visitor, _find(caller, **name)) as page:
        return Paging.page_of(
            request, *exchanges(page.conversation, after=paging.after_number, limit=paging.limit)
        )


def _find(caller: Caller, chat_id: str = "", conversation_id: UUID | None = None) -> UUID:
    return conversation_id or require_chat(caller.visitor, chat_id)


def _ui_stream(reply: ReplyStream) -> HttpResponseBase:
    headers = {"X-Vercel-AI-UI-Message-Stream": "v1", "X-Conversation-Id": str(reply.conversation_id)}
    return stream(reply.events(), "text/event-stream", headers)
