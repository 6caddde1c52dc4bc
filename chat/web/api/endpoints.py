"""What every endpoint does: one method, a token, errors as JSON, and access from any origin."""

import json
from collections.abc import AsyncIterator, Callable
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import BaseModel, ValidationError

from chat.engine.core.arguments import describe
from chat.engine.core.text import clean_json
from chat.engine.errors import Refusal
from chat.engine.threads import in_database_for_request
from chat.web.api.tokens import authenticate

BodyT = TypeVar("BodyT", bound=BaseModel)

MAX_VALUES = 200_000

# Any origin is safe, since a caller must hold a token.
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "X-Conversation-Id, X-Vercel-AI-UI-Message-Stream",
    "Cache-Control": "no-store",
}
_PREFLIGHT = {"Access-Control-Allow-Headers": "Authorization, *", "Access-Control-Max-Age": "7200"}


def endpoint(method: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes an API endpoint of a view, for one HTTP method and with token authentication.

    The view takes the request and the caller. One that is not async runs in a database thread.
    """

    def decorate(view: Callable[..., Any]) -> Callable[..., Any]:
        async def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if request.method == "OPTIONS":
                return HttpResponse(status=204, headers=_PREFLIGHT)
            if request.method != method:
                return problem(405, f"This address takes {method}.", Allow=method)
            try:
                caller = await in_database_for_request(authenticate, request)
                if iscoroutinefunction(view):
                    result = await view(request, caller, **arguments)
                else:
                    result = await in_database_for_request(view, request, caller, **arguments)
            except Refusal as refusal:
                return problem(400 if refusal.status == Refusal.status else refusal.status, str(refusal))
            except RequestDataTooBig:
                return problem(413, "The body is too large.")
            return result if isinstance(result, HttpResponseBase) else JsonResponse(result)

        @transaction.non_atomic_requests
        @login_not_required
        @csrf_exempt
        @wraps(view)
        async def respond(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            response = await answer(request, **arguments)
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return respond

    return decorate


def problem(status: int, message: str, **headers: str) -> JsonResponse:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"error": message}, status=status, headers=headers | challenge)


def stream(pieces: AsyncIterator[str], content_type: str, headers: dict[str, str]) -> StreamingHttpResponse:
    # "identity" makes a project's GZipMiddleware skip the response, which it would otherwise buffer.
    unbuffered = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no", "Content-Encoding": "identity"}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=unbuffered | headers)


def read_json(request: HttpRequest) -> Any:
    # A value costs a hundred times its bytes, and there cannot be more of them than of these marks.
    if sum(map(request.body.count, b",[{")) > MAX_VALUES:
        raise Refusal(f"The body has too many messages or other values: the limit is {MAX_VALUES:,}.")
    try:
        return clean_json(json.loads(request.body))
    except ValueError as error:
        raise Refusal(f"The body is not valid JSON: {error}") from None
    except RecursionError:
        raise Refusal("The body is nested too deeply.") from None


def read_body(request: HttpRequest, shape: type[BodyT]) -> BodyT:
    try:
        return shape.model_validate(read_json(request))
    except ValidationError as error:
        raise Refusal(describe(error)) from None
