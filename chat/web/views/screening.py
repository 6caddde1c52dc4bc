"""Mends or refuses the malformed requests that Django would answer with a server error."""

from collections.abc import Callable
from typing import Any

from asgiref.sync import iscoroutinefunction
from django.http import HttpRequest, HttpResponse
from django.utils.decorators import sync_and_async_middleware
from django.utils.translation import gettext as _

from chat.engine.access.visitors import usable_cookies
from chat.engine.errors import Refusal
from chat.web.views.refusals import refuse


class Malformed(Refusal):
    status = 400


@sync_and_async_middleware
def screen_requests(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Middleware that removes NULs from cookies and the query, and refuses any encoding but UTF-8.

    List it before the session middleware.
    """

    async def respond_async(request: HttpRequest) -> Any:
        return _screen(request) or await get_response(request)

    def respond(request: HttpRequest) -> Any:
        return _screen(request) or get_response(request)

    return respond_async if iscoroutinefunction(get_response) else respond


def _screen(request: HttpRequest) -> HttpResponse | None:
    request.COOKIES = usable_cookies(request.COOKIES)
    # Postgres cannot even compare a NUL. Forms are cleaned where they are read; this covers the admin too.
    request.META["QUERY_STRING"] = request.META.get("QUERY_STRING", "").replace("%00", "%EF%BF%BD")
    # Django decodes a form with whichever of Python's codecs the request names, "hex" included.
    if request.encoding and request.encoding.lower() not in ("utf-8", "utf8"):
        return refuse(request, Malformed(_("Requests must be encoded as UTF-8.")))
    return None
