"""Plain text streams, for `useCompletion` and `useObject`. Nothing is stored."""

import json
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

from django.http import HttpRequest, HttpResponseBase
from django.utils.module_loading import import_string
from pydantic import BaseModel

from chat.ai.options import arguments_for
from chat.conf import setting
from chat.engine.access import rate_limits, text_limits
from chat.engine.core.generation import Generation
from chat.engine.core.model import ModelError
from chat.engine.errors import NotFound, Refusal
from chat.engine.threads import in_database_for_request
from chat.web.api.endpoints import endpoint, problem, read_body, read_json, stream
from chat.web.api.tokens import Caller

logger = logging.getLogger(__name__)

# Ends a reply that failed part-way. Plain text cannot signal an error, and not every server can abort a
# connection.
BROKE_OFF = "\n\n[The reply broke off.]"
_FAILURES = {
    "cap": (429, "A spending cap has been reached for today."),
    "no-model": (503, "This needs a model, and none is set up."),
}


class CompletionBody(BaseModel):
    prompt: str


@endpoint("POST")
async def completion(request: HttpRequest, caller: Caller) -> HttpResponseBase:
    body = await in_database_for_request(read_body, request, CompletionBody)  # Off the event loop.
    return await _stream_text(caller, body.prompt)


@endpoint("POST")
async def typed_object(request: HttpRequest, caller: Caller, name: str) -> HttpResponseBase:
    """Streams JSON for the named schema. The request's body is the prompt: a string, or any other JSON."""
    if name not in (schemas := setting("JOURNEY_OBJECTS")):
        raise NotFound(f"There is no such schema. Known: {', '.join(schemas) or 'none'}.")
    given = await in_database_for_request(read_json, request)
    prompt = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    return await _stream_text(caller, prompt, import_string(schemas[name]))


async def _stream_text(
    caller: Caller, prompt: str, schema: type[BaseModel] | None = None
) -> HttpResponseBase:
    """Returns a response that streams the model's text.

    It waits for the first words, since until then a failure can still be given an HTTP status.
    """
    if not (prompt := text_limits.clean_text(prompt)):
        raise Refusal("The prompt is blank.")
    await in_database_for_request(rate_limits.count_message, f"user {caller.user.pk}")
    try:
        generation = Generation(prompt=prompt, **arguments_for({"user": caller.user}))
        if schema:
            generation.settings.output_schema = schema.model_json_schema()
            generation.instructions = generation.settings.output_schema.get("description", "")
        pieces = generation.stream()
        first = await anext(pieces, "")
    except ModelError as error:
        logger.warning("The model failed (%s): %s", error.kind, error)
        return problem(*_FAILURES.get(error.kind, (502, f"The model failed ({error.kind}).")))
    return stream(_after(first, pieces), "text/plain; charset=utf-8", {})


async def _after(first: str, rest: AsyncGenerator[str, None]) -> AsyncGenerator[str, None]:
    async with aclosing(rest):
        yield first
        try:
            async for piece in rest:
                yield piece
        except ModelError as error:
            logger.warning("The model failed (%s): %s", error.kind, error)
            yield BROKE_OFF
