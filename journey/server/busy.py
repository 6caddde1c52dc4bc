"""Answers a request that there is no room for, with a page that sends it again. It needs no database."""

import random
import sys
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import render
from django.utils import translation
from django.views import defaults
from psycopg_pool import PoolTimeout

from chat.web.views.refusals import is_htmx
from journey.server.middleware import POLICY

RETRY_SECONDS = (5, 15)  # Each is given a time in between, so that they do not all come back at once.


def busy(request: HttpRequest) -> HttpResponse:
    seconds = random.randint(*RETRY_SECONDS)
    if is_htmx(request) or (request.accepts("text/html") and not request.path.startswith("/api/")):
        context = {"seconds": seconds, "is_a_post": request.method == "POST", "fields": _fields_of(request)}
        with translation.override(translation.get_language_from_request(request)):
            response = render(None, "chat/busy.html", context, status=503)
    else:
        response = JsonResponse({"error": "The server is busy. Try again in a moment."}, status=503)
    response["Retry-After"], response["Cache-Control"] = seconds, "no-store"
    # It has nothing that a framing site could misuse, and an embedded journey must be able to show it.
    response["Content-Security-Policy"] = POLICY.replace("; frame-ancestors 'none'", "")
    vars(response)["xframe_options_exempt"] = True
    response["Content-Length"] = len(response.content)
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """A `handler500` that answers as `busy` does if the request found no connection, and so did nothing."""
    error = sys.exception()
    return (
        busy(request)
        if error and isinstance(error.__cause__, PoolTimeout)
        else defaults.server_error(request)
    )


def _fields_of(request: HttpRequest) -> list[tuple[str, str]] | None:
    """Returns what a form posted, or None if a page cannot hold it: it has a file or a password."""
    with suppress(BadRequest, SuspiciousOperation, MultiPartParserError, ValueError):
        is_whole = int(request.headers.get("Content-Length", 0)) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        # Another site's form must not be sent again from here, where it would pass for our own.
        is_ours = request.headers.get("Origin", "").partition("://")[2] == request.headers.get("Host")
        if (
            is_whole
            and is_ours
            and not request.FILES
            and not any("password" in name for name in request.POST)
        ):
            return [(name, value) for name, values in request.POST.lists() for value in values]
    return None
