"""Turns a command's refusal into a response that names the cause and keeps what was typed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from chat.conversation.errors import Refusal

View = Callable[..., HttpResponse]


def is_htmx(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", False))


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    template = "chat/refusal_partial.html" if is_htmx(request) else "chat/refusal.html"
    return render_refusal(request, template, {}, refusal)


def render_refusal(
    request: HttpRequest, template: str, context: dict[str, Any], refusal: Refusal
) -> HttpResponse:
    response = render(request, template, {**context, "problem": str(refusal)}, status=refusal.status)
    response["X-Refusal"] = "1"  # Tells the page that this body is fit to show, unlike a proxy's error.
    return response


def shows_refusals(view: View) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except Refusal as refusal:
            return refuse(request, refusal)

    return wrapper
