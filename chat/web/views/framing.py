"""Lets the site's own pages frame a chat, as the `chat` template tag does. No other site can."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from django.http import HttpRequest, HttpResponse

P = ParamSpec("P")

# A policy of its own: the host's is written for the host's pages, and may well forbid framing.
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'; object-src 'none'"


def is_framed(request: HttpRequest) -> bool:
    # Browsers send the header only over HTTPS or to localhost. It covers forms posted without JavaScript.
    return "framed" in request.GET or request.headers.get("Sec-Fetch-Dest") == "iframe"


def frameable(
    view: Callable[Concatenate[HttpRequest, P], HttpResponse],
) -> Callable[Concatenate[HttpRequest, P], HttpResponse]:
    @wraps(view)
    def wrapper(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        response = view(request, *args, **kwargs)
        if is_framed(request):
            response["X-Frame-Options"], response["Content-Security-Policy"] = "SAMEORIGIN", POLICY
        return response

    return wrapper
