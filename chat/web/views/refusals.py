"""Turns a command's refusal into a response that names the cause and keeps what was typed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views import defaults
from django_htmx.middleware import HtmxDetails

from chat.engine.errors import Refusal
from chat.engine.transcript.locale import in_language_of

View = Callable[..., HttpResponse]


class TooLarge(Refusal):
    status = 413


def is_htmx(request: HttpRequest) -> bool:
    # Not `request.htmx`: some requests are refused before they reach its middleware.
    return bool(HtmxDetails(request))


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return render_refusal(request, _template(for_htmx=is_htmx(request)), {}, refusal)


def too_large(limit: int, *, for_htmx: bool) -> HttpResponse:
    """Returns a 413 response. It needs no request, so a server can send it while one is still arriving."""
    problem = _("That is too much to send at once: the limit is %(megabytes)g MB.") % {
        "megabytes": limit / 1024**2
    }
    advice = _("Please shorten it.") if for_htmx else _("Please go back and shorten it.")
    return render_refusal(None, _template(for_htmx=for_htmx), {}, TooLarge(f"{problem} {advice}"))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A `handler400` that names Django's own limits on a form."""
    if isinstance(exception, RequestDataTooBig):
        return too_large(settings.DATA_UPLOAD_MAX_MEMORY_SIZE, for_htmx=is_htmx(request))
    if isinstance(exception, TooManyFieldsSent | TooManyFilesSent):
        return refuse(request, TooLarge(_("That request has too many fields or files.")))
    return defaults.bad_request(request, exception)


def render_refusal(
    request: HttpRequest | None, template: str, context: dict[str, Any], refusal: Refusal
) -> HttpResponse:
    response = render(request, template, {**context, "problem": str(refusal)}, status=refusal.status)
    response["X-Refusal"] = "1"  # Tells the page that this body is fit to show, unlike a proxy's error.
    return response


def shows_refusals(view: View) -> View:
    """Shows a view's refusals. A view that has a `conversation_id` runs in that conversation's language."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        with in_language_of(arguments.get("conversation_id")):
            try:
                return view(request, **arguments)
            except Refusal as refusal:
                return refuse(request, refusal)

    return wrapper


def _template(*, for_htmx: bool) -> str:
    return "chat/refusal_partial.html" if for_htmx else "chat/refusal.html"
