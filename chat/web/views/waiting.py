"""Makes a request wait for the reply, which a browser with no socket would otherwise not see."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect

from chat.engine.events.watching import wait_until_idle
from chat.engine.threads import in_database_for_request, in_upload_thread
from chat.web.views.refusals import View, is_htmx

AsyncView = Callable[..., Coroutine[Any, Any, HttpResponse]]

WAIT_SECONDS = 20


def done(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    if is_htmx(request):
        return HttpResponse(status=204)  # Every tab, this one too, sees the outcome on its socket.
    return redirect("chat:conversation", conversation_id)


def waits_for_run(view: View) -> AsyncView:
    """Delays the view's redirect until the run ends, or for `WAIT_SECONDS` at most.

    It holds no thread or database connection while it waits.
    """

    @transaction.non_atomic_requests  # Each command is its own transaction.
    @wraps(view)
    async def wrapper(request: HttpRequest, conversation_id: UUID, **arguments: Any) -> HttpResponse:
        hop = in_upload_thread if request.FILES else in_database_for_request
        response = await hop(view, request, conversation_id=conversation_id, **arguments)
        if isinstance(response, HttpResponseRedirect):
            await wait_until_idle(conversation_id, WAIT_SECONDS)
        return response

    return wrapper
