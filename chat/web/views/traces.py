"""Shows staff a conversation's trace, as a panel or as a JSON download."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chat.web.live.page import open_page
from chat.web.live.trace import trace_for
from chat.web.views.refusals import shows_refusals
from chat.web.views.visitors import visitor_of

LIVE_RUNS = 10


@require_safe
@never_cache
@shows_refusals
def recent(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    """Renders the latest runs for the panel beside the chat, which reloads when the conversation changes."""
    with open_page(visitor_of(request), conversation_id) as page:
        return render(request, "chat/trace/trace.html", {"trace": trace_for(page, last=LIVE_RUNS)})


@require_safe
@never_cache
@shows_refusals
def export(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    with open_page(visitor_of(request), conversation_id) as page:
        trace = trace_for(page)
    headers = {"Content-Disposition": content_disposition_header(True, f"trace-{conversation_id}.json")}
    return JsonResponse(trace, json_dumps_params={"indent": 2}, headers=headers)
