import uuid
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from chat.engine.access.visitors import Visitor
from chat.engine.agents.agent import Context
from chat.engine.agents.registry import agents, offered_to
from chat.engine.commands.starting import start_conversation
from chat.engine.core.text import whole_number
from chat.engine.errors import Forbidden
from chat.engine.files.content import MEGABYTE
from chat.engine.transcript.uploads import MAX_FILE_BYTES, MAX_FILES_A_MESSAGE
from chat.web.live.page import open_page
from chat.web.views.framing import frameable, is_framed
from chat.web.views.refusals import is_htmx, shows_refusals
from chat.web.views.visitors import visitor_of, with_guest_cookie

_FILE_LIMITS = {
    "count": MAX_FILES_A_MESSAGE,
    "bytes": MAX_FILE_BYTES,
    "megabytes": MAX_FILE_BYTES // MEGABYTE,
}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    offers = [(agent, agent in offered_to(request.user)) for agent in agents().values()]
    return render(request, "chat/home.html", {"offers": offers})


@require_POST
@shows_refusals
def start(request: HttpRequest, agent_name: str) -> HttpResponse:
    agent = agents().get(agent_name)
    if not (request.user.is_authenticated or (agent and agent.admits_guests)):
        return redirect(settings.LOGIN_URL)  # With no way back here, since that would be a GET.
    if agent and not agent.is_offered:
        raise Forbidden(_("This kind of conversation starts from its own link."))
    options = {name: value for name, value in request.POST.dict().items() if name != "csrfmiddlewaretoken"}

    def respond(visitor: Visitor) -> HttpResponse:
        return redirect(start_conversation(visitor, agent_name=agent_name, options=options))

    return (
        respond(visitor_of(request)) if request.user.is_authenticated else with_guest_cookie(request, respond)
    )


@require_safe
@never_cache
@frameable
@shows_refusals
def conversation(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    before = whole_number(request.GET.get("before", ""))
    if before is not None and is_htmx(request):
        with open_page(visitor_of(request), conversation_id) as page:
            return render(
                request, "chat/earlier.html", {**page.context(), "transcript": page.messages(before=before)}
            )
    return render_conversation(request, conversation_id, before=before)


def render_conversation(
    request: HttpRequest, conversation_id: UUID, *, before: int | None = None, status: int = 200, **extra: Any
) -> HttpResponse:
    with open_page(visitor_of(request), conversation_id) as page:
        context = {
            **page.regions_context(),
            "transcript": page.messages(before=before),
            "has_trace": page.visitor.reads_all,
            "is_framed": is_framed(request),
            "has_sidebar": request.user.is_authenticated and not is_framed(request),
            "is_history": before is not None,
            "key": uuid.uuid4().hex,
            "file_limits": _FILE_LIMITS
            if page.agent.takes_files(Context(page.conversation, page.agent))
            else None,
            **extra,
        }
        return render(request, "chat/conversation.html", context, status=status)
