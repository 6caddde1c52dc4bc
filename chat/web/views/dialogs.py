"""A form that opens in a dialog over the conversation, or on a page of its own without JavaScript."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from chat.engine.errors import Forbidden, NotFound, Refusal
from chat.engine.transcript.locale import in_language_of
from chat.models import Conversation
from chat.web.live.page import open_page
from chat.web.views.framing import frameable
from chat.web.views.refusals import is_htmx, refuse, render_refusal
from chat.web.views.visitors import visitor_of
from chat.web.views.waiting import done


@frameable
def dialog(
    request: HttpRequest,
    conversation_id: UUID,
    *,
    template: str,
    fill: Callable[[Conversation], dict[str, Any]],
    submit: Callable[[], dict[str, Any] | None],
) -> HttpResponse:
    """Shows a form in a dialog, and handles its POST.

    `fill` gives the form's context. `submit` carries out a POST, and returns context to stay open.
    """
    visitor, refusal, outcome = visitor_of(request), None, None
    with in_language_of(conversation_id):
        try:
            if request.method == "POST":
                try:
                    outcome = submit()
                except (NotFound, Forbidden):
                    raise
                except Refusal as error:
                    refusal = error
                else:
                    if outcome is None:
                        return done(request, conversation_id)
            with open_page(visitor, conversation_id) as page:
                visitor.check_owns(page.conversation)
                context = {**page.context(), **fill(page.conversation), **(outcome or {}), "dialog": template}
        except Refusal as error:
            return refuse(request, error)
        shell = template if is_htmx(request) else "chat/dialog_page.html"
        return (
            render_refusal(request, shell, context, refusal) if refusal else render(request, shell, context)
        )
