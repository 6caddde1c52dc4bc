from collections.abc import Callable
from typing import Any

from asgiref.sync import iscoroutinefunction
from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import sync_and_async_middleware

POLICY = "; ".join(
    [
        "default-src 'self'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
        "object-src 'none'",
    ]
)


@sync_and_async_middleware
def content_security_policy(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Forbid inline code, eval and every other host, unless the view has set a policy of its own."""

    def protect(response: HttpResponseBase) -> HttpResponseBase:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    async def respond_async(request: HttpRequest) -> HttpResponseBase:
        return protect(await get_response(request))

    def respond(request: HttpRequest) -> HttpResponseBase:
        return protect(get_response(request))

    return respond_async if iscoroutinefunction(get_response) else respond
