"""Sorts an API's failures into the kinds that the loop acts on."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from chat.engine.core.model import FailureKind, ModelError
from chat.engine.core.text import clean

STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "api_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
}
_QUOTA_CODE = re.compile("(spend|usage)_limit_(reached|exceeded)|insufficient_quota|credit_balance_exhausted")
# Anthropic's codes for a fault that leaving out a file can cure.
_FILE_CODES = (
    "media_processing_failed",
    "image_dimensions_too_large",
    "document_text_limit_exceeded",
    "request_body_too_large_after_decoding",
)
# These two come as plain 400s, so only their wording tells them apart.
_BILLING_WORDS = re.compile("credit balance|usage limit|spend(ing)? (limit|cap)", re.IGNORECASE)
_BINDING_WORDS = re.compile(
    "bound to a different conversation|invalid .?(signature|data).? in .?(redacted_)?thinking"
    "|thinking.{0,80}cannot be modified",
    re.IGNORECASE,
)


def from_response(status: int, body: object, headers: Mapping[str, str]) -> ModelError:
    if isinstance(body, list) and body:  # Gemini wraps its error in a list.
        body = body[0]
    error = _field(body, "error") or body  # OpenAI's SDK has unwrapped it already.
    message = str(_field(error, "message") or body or "No message.")[:500]
    details = _field(error, "details")
    cause = _field(details, "error_code")  # Only Anthropic's. The others' `code` is often a catch-all.
    code = str(cause or _field(error, "code") or "")
    if status == 500 and "not supported" in message:  # How llama.cpp refuses an image.
        status = 400
    label = " ".join(str(word) for word in (status, _field(error, "type"), code) if word)
    request_id = f" (request {headers['request-id']})" if "request-id" in headers else ""
    detail = clean(f"{label}: {message}{request_id}")
    kind = "billing" if _QUOTA_CODE.search(label) else _kind(status, code, message)
    failure = ModelError(kind, detail, retry_after=_retry_after(headers), status=status)
    failure.may_be_a_file &= not cause or cause in _FILE_CODES
    if failure.may_be_a_file and isinstance(paths := _field(details, "paths"), list):
        failure.paths = paths
    return failure


def from_event(event: Mapping[str, Any]) -> ModelError:
    """Returns the `ModelError` for an error event inside a stream that began with 200."""
    kind, code = _field(event.get("error"), "type"), _field(event.get("error"), "code")
    status = code if isinstance(code, int) and 400 <= code < 600 else STATUS_OF_TYPE.get(kind, 500)
    error = from_response(status, event, {})
    error.args = (f"In the stream, {error}",)
    return error


def unreadable(error: Exception) -> ModelError:
    return ModelError("garbled", f"The stream held an unreadable event: {error!r:.200}")


def stalled(seconds: float) -> ModelError:
    return ModelError("stall", f"The API sent nothing for {seconds:g} seconds.")


def from_exception(error: Exception, stall_seconds: float) -> ModelError:
    """Returns the `ModelError` for an exception from either SDK.

    Their errors have the same shapes and names.
    """
    if (status := getattr(error, "status_code", None)) and (response := getattr(error, "response", None)):
        body = getattr(error, "body", None)
        return from_event(body) if status == 200 and body else from_response(status, body, response.headers)
    if _is_silence(error):
        return stalled(stall_seconds)
    if type(error).__name__ == "APITimeoutError":
        return ModelError("connection", "Connecting to the API timed out.")
    cause = error.__cause__ or error
    return ModelError("connection", clean(f"The connection failed: {type(cause).__name__}: {cause}"[:500]))


def _is_silence(error: BaseException | None) -> bool:
    from aiohttp import SocketTimeoutError

    # A client from a factory may use httpx's own transport, which raises `ReadTimeout`.
    is_timeout = isinstance(error, SocketTimeoutError) or type(error).__name__ == "ReadTimeout"
    return error is not None and (is_timeout or _is_silence(error.__cause__))


def _kind(status: int, code: str, message: str) -> FailureKind:
    if status >= 500:
        return "busy"
    if status == 402 or "billing" in code or (status == 400 and _BILLING_WORDS.search(message)):
        return "billing"
    if status == 400 and _BINDING_WORDS.search(message):
        return "binding"
    if status in (401, 403):
        return "auth"
    return "busy" if status in (408, 409, 429) else "request"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) / per_second):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(headers["retry-after"])
        return max((date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return None


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else None
