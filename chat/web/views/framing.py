"""Lets the site's own pages frame a chat, as the `chat` template tag does, and other sites only by name."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec

from django.http import HttpRequest, HttpResponse

P = ParamSpec("P")

# A policy of its own: the host's is written for the host's pages, and may well forbid framing.
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors {}; object-src 'none'"
POLICY = _POLICY.format("'self'")


def is_framed(request: HttpRequest) -> bool:
    # Browsers send the header only over HTTPS or to localhost. It covers forms posted without JavaScript.
    return "framed" in request.GET or request.headers.get("Sec-Fetch-Dest") == "iframe"


def allow_framing(response: HttpResponse, origins: Sequence[str] = ()) -> None:
    """Lets this site and those origins frame the response. A stricter policy, such as a file's, stays."""
    if response.get("Content-Security-Policy", POLICY) != POLICY:
        return
    response["Content-Security-Policy"] = _POLICY.format(" ".join(["'self'", *origins]))
    if origins:  # X-Frame-Options cannot name a site.
        del response["X-Frame-Options"]
        vars(response)["xframe_options_exempt"] = True
    else:
        response["X-Frame-Options"] = "SAMEORIGIN"


def frameable(
    view: Callable[Concatenate[HttpRequest, P], HttpResponse],
) -> Callable[Concatenate[HttpRequest, P], HttpResponse]:
    @wraps(view)
    def wrapper(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        response = view(request, *args, **kwargs)
        if is_framed(request):
            allow_framing(response)
        return response

    return wrapper
