"""The pages and forms of a handover. Staff read and reply on the conversation's own page."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from chat.engine.access.visitors import Visitor
from chat.engine.agents.registry import agent_of
from chat.engine.commands import handover
from chat.engine.transcript.locking import find_conversation
from chat.web.views.framing import frameable
from chat.web.views.intents import intent
from chat.web.views.refusals import is_htmx, shows_refusals
from chat.web.views.visitors import visitor_of
from chat.web.views.waiting import done, waits_for_run

MOST_LISTED = 200


@require_safe
@never_cache
@login_required
@shows_refusals
def index(request: HttpRequest) -> HttpResponse:
    rows = [
        (chat, agent_of(chat), *(user and handover.name_of(user) for user in (chat.user, chat.staff)))
        for chat in handover.with_staff(visitor_of(request))[:MOST_LISTED]
    ]
    return render(request, "chat/staff_list.html" if is_htmx(request) else "chat/staff.html", {"rows": rows})


@require_POST
@never_cache
@shows_refusals
def take(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    handover.take(visitor_of(request), conversation_id)
    return _load(request, reverse("chat:conversation", args=[conversation_id]))  # It now has a composer.


@intent
def reply(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    handover.reply(visitor, conversation_id, text=form.get("text", ""), key=form.get("key", ""))


@require_POST
@never_cache
@waits_for_run
@frameable
@shows_refusals
def hand_back(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    visitor = visitor_of(request)
    conversation = find_conversation(conversation_id)
    is_owner = not visitor.takes_chats or conversation.user_id == visitor.user.pk
    handover.hand_back(visitor, conversation_id)
    return done(request, conversation_id) if is_owner else _load(request, reverse("chat:staff"))


def _load(request: HttpRequest, path: str) -> HttpResponse:
    return HttpResponseClientRedirect(path) if is_htmx(request) else redirect(path)
