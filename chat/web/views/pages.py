import uuid
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from chat.engine.agents.agent import Context
from chat.engine.agents.registry import agents, offered_to
from chat.engine.commands.starting import start_conversation
from chat.engine.commands.uploads import MAX_FILE_BYTES, MAX_FILES_A_MESSAGE
from chat.engine.core.text import whole_number
from chat.engine.errors import Forbidden
from chat.engine.files.content import MEGABYTE
from chat.web.live.page import open_page
from chat.web.views.refusals import is_htmx, shows_refusals
from chat.web.views.visitors import visitor_of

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
@login_required(redirect_field_name=None)  # Coming back here after signing in would be a GET.
@shows_refusals
def start(request: HttpRequest, agent_name: str) -> HttpResponse:
    if (agent := agents().get(agent_name)) and not agent.is_offered:
        raise Forbidden(_("This kind of conversation starts from its own link."))
    options = {name: value for name, value in request.POST.dict().items() if name != "csrfmiddlewaretoken"}
    return redirect(start_conversation(visitor_of(request), agent_name=agent_name, options=options))


@require_safe
@never_cache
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
            "is_history": before is not None,
            "key": uuid.uuid4().hex,
            "file_limits": _FILE_LIMITS
            if page.agent.takes_files(Context(page.conversation, page.agent))
            else None,
            **extra,
        }
        return render(request, "chat/conversation.html", context, status=status)
