"""The ways into a chat that the project has started or offered: its link, and its frame."""

from uuid import UUID

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.engine.access.visitors import Visitor
from chat.engine.agents.registry import agent_of
from chat.engine.commands.guests import let_in
from chat.engine.commands.starting import find_agent, start_conversation
from chat.engine.transcript.locking import find_conversation
from chat.web import passes
from chat.web.views.framing import frameable
from chat.web.views.refusals import render_refusal, shows_refusals
from chat.web.views.visitors import with_guest_cookie


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def link(request: HttpRequest, token: str) -> HttpResponse:
    conversation = find_conversation(passes.read_link(token))

    def respond(visitor: Visitor) -> HttpResponse:
        if request.method == "POST":
            let_in(visitor, conversation.pk)
        elif conversation.user_id is None and not visitor.owns(conversation):
            return render(request, "chat/enter.html", {"agent": agent_of(conversation)})
        if conversation.user_id is not None and not request.user.is_authenticated:
            return redirect_to_login(conversation.get_absolute_url())
        return redirect(conversation)

    return with_guest_cookie(request, respond)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@frameable
@shows_refusals
def frame(request: HttpRequest, token: str) -> HttpResponse:
    try:
        given = passes.read_frame(request, token)
    except passes.StalePass as stale:
        return render_refusal(request, "chat/enter.html", {"is_framed": True, "page": stale.page}, stale)
    respond = _open_chat if given.chat else _offer_agent
    return with_guest_cookie(request, lambda visitor: respond(request, visitor, given), seed=given.seed)


def _open_chat(request: HttpRequest, visitor: Visitor, given: passes.FramePass) -> HttpResponse:
    conversation = find_conversation(UUID(given.chat))
    if conversation.user_id is not None and not request.user.is_authenticated:
        return _entrance(request, given, agent=agent_of(conversation), needs_sign_in=True)
    let_in(visitor, conversation.pk)
    return _into(conversation.pk)


def _offer_agent(request: HttpRequest, visitor: Visitor, given: passes.FramePass) -> HttpResponse:
    """Opens the visitor's latest chat with these options, or offers to start one."""
    agent = find_agent(given.agent)
    theirs = visitor.conversations().filter(agent=agent.name, options=given.options, key="", archived=False)
    if latest := theirs.order_by("-updated_at").first():
        return _into(latest.pk)
    needs_sign_in = not (request.user.is_authenticated or agent.admits_guests)
    if request.method == "POST" and not needs_sign_in:
        return _into(start_conversation(visitor, agent_name=agent.name, options=given.options).pk)
    return _entrance(request, given, agent=agent, needs_sign_in=needs_sign_in, is_new=True)


def _entrance(request: HttpRequest, given: passes.FramePass, **context: object) -> HttpResponse:
    sign_in = redirect_to_login(given.page).url
    return render(request, "chat/enter.html", {**context, "is_framed": True, "sign_in": sign_in})


def _into(conversation_id: UUID) -> HttpResponse:
    return redirect(f"{reverse('chat:conversation', args=[conversation_id])}?framed")
