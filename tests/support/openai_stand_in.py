"""The Chat Completions, embeddings and images APIs on a loopback port. It plays the scripts of `StandIn`."""

import base64
import json
from typing import Annotated, Any, Literal

import pytest
from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, Json, ValidationError

from chat.engine.core.model import CallSettings, ToolSpec
from chat.engine.core.parts import Message, Text, ToolCall, ToolResult
from chat.testing import HttpError, Prompt, StandIn
from chat.testing.playback import Playback, error_response
from chat.testing.rejection import Rejected, require
from tests.engine.files.samples import image

Name = Annotated[str, Field(pattern=r"^[a-zA-Z0-9_-]{1,64}$")]
EXTENSIONS = {"extra_content", "reasoning_content", "reasoning_details"}
FINISH_REASONS = {
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "refusal": "content_filter",
}


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Invocation(Closed):
    name: Name
    arguments: Json[dict]


class Call(Closed):
    id: str = Field(min_length=1, max_length=40)
    type: Literal["function"]
    function: Invocation
    extra_content: dict = {}


class Content(Closed):
    type: Literal["text", "image_url", "file"]
    text: str = ""
    image_url: dict[Literal["url"], str] = {}
    file: dict[Literal["filename", "file_data"], str] = {}


class Turn(Closed):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | list[Content]
    tool_calls: list[Call] = Field([], min_length=1)
    tool_call_id: str = ""
    reasoning_content: str = ""
    reasoning_details: list[dict] = []


class Function(Closed):
    name: Name
    description: str
    parameters: dict[str, Any]


class Tool(Closed):
    type: Literal["function"]
    function: Function


class Body(Closed):
    model: str
    messages: list[Turn] = Field(min_length=1)
    stream: Literal[True]
    stream_options: dict[Literal["include_usage"], bool] = {}
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    reasoning_effort: Literal["none", "low", "medium", "high", "xhigh", "max"] | None = None
    stop: list[str] = Field([], max_length=4)
    temperature: float = Field(1, ge=0, le=2)
    top_p: float = 1
    seed: int = 0
    presence_penalty: float = 0
    frequency_penalty: float = 0
    tools: list[Tool] = Field([], min_length=1)
    tool_choice: Literal["auto", "none", "required"] | dict | None = None
    response_format: dict | None = None


def check(document):
    try:
        json.dumps(document, ensure_ascii=False, allow_nan=False).encode()
        body = Body.model_validate(document)
    except (ValidationError, ValueError) as error:
        raise Rejected(str(error)) from None
    require(body.tools or not body.tool_choice, "tool_choice", "is only allowed when tools are given")
    unanswered, previous = [], None
    for index, turn in enumerate(body.messages):
        if turn.role == "tool":
            require(turn.tool_call_id in unanswered, f"messages.{index}", "must answer a preceding call")
            unanswered.remove(turn.tool_call_id)
        else:
            require(not unanswered, f"messages.{index}", f"calls without a result: {unanswered}")
            require(turn.content or turn.tool_calls, f"messages.{index}", "is empty")
            require(turn.role != previous, f"messages.{index}", "roles must alternate")
            unanswered = [call.id for call in turn.tool_calls]
        previous = turn.role
    require(previous in ("user", "tool") and not unanswered, "messages", "must end on the person's turn")
    return body


def as_message(turn):
    if turn.role == "tool":
        return Message("user", (ToolResult(turn.tool_call_id, turn.content),))
    text = turn.content if isinstance(turn.content, str) else "".join(part.text for part in turn.content)
    calls = [ToolCall(c.id, c.function.name, json.dumps(c.function.arguments)) for c in turn.tool_calls]
    return Message(turn.role, (Text(text), *calls))


class OpenAIStandIn(StandIn):
    extensions = {"reasoning_content"}  # The fields beyond OpenAI's own that it takes in a message.

    def __init__(self, *script):
        super().__init__(*script)
        self.unsupported = []  # Fields that it refuses, as a model that lacks them would.
        self.failures = []  # For embeddings and images.
        self.picture = image()

    @property
    def base_url(self):
        return f"{self.url}/v1"

    def check_dialect(self, document):
        """Raises `Rejected` for a request that breaks this server's own rules."""

    def in_dialect(self, chunk, said):
        """Changes a chunk, in place, to what this server would send."""

    def _routes(self):
        return [
            web.post("/v1/chat/completions", self._messages),
            web.post("/v1/embeddings", self._plain(self._embeddings)),
            web.post("/v1/images/generations", self._plain(self._image)),
        ]

    def _admit(self, request, content):
        document = json.loads(content)
        self.requests.append(document)
        if request.headers.get("authorization") != f"Bearer {self.api_key}":
            raise Rejected("Incorrect API key provided.", status=401)
        for name in document.keys() & self.unsupported:
            instead = " Use 'max_completion_tokens' instead." if name == "max_tokens" else ""
            raise Rejected(f"Unsupported parameter: '{name}' is not supported with this model.{instead}")
        return document

    def _accept(self, request, content):
        body = check(document := self._admit(request, content))
        for item in [*body.messages, *(call for turn in body.messages for call in turn.tool_calls)]:
            for name in item.model_fields_set & (EXTENSIONS - self.extensions):
                raise Rejected(f"messages: property '{name}' is unsupported")
        self.check_dialect(document)
        system = "".join(turn.content for turn in body.messages if turn.role == "system")
        tools = [ToolSpec(t.function.name, t.function.description, t.function.parameters) for t in body.tools]
        messages = [as_message(turn) for turn in body.messages if turn.role != "system"]
        self.prompts.append(Prompt(system, messages, tools, CallSettings(effort=body.reasoning_effort)))
        # Playback signs thinking against a request in Anthropic's format, which any one will do for.
        played = {"model": body.model, "messages": [], "thinking": {"display": "summarized"}}
        turn = self._next_turn(self.prompts[-1])
        return Playback(turn, played, self._cache.use({**played, "messages": [HI]}), prose_as_thinking=False)

    async def _write(self, response, event):
        for chunk in chunks_for(event, said := response.setdefault(SAID, {"calls": -1})):
            if isinstance(chunk, dict):
                self.in_dialect(chunk, said)
            data = chunk if isinstance(chunk, str) else json.dumps(chunk, ensure_ascii=False)
            await self._send(response, f"data: {data}\n\n")

    def _plain(self, answer):
        async def handle(request):
            try:
                document = self._admit(request, await request.read())
            except Rejected as rejection:
                return self._refuse(rejection)
            if self.failures:
                failure = HttpError(self.failures.pop(0))
                return web.json_response(error_response(failure)[0], status=failure.status)
            return web.json_response(answer(document))

        return handle

    def _embeddings(self, document):
        """Each text's length and its count of "a", in reverse order, which the API is free to use."""
        vectors = [{"index": n, "embedding": [len(t), t.count("a")]} for n, t in enumerate(document["input"])]
        return {"object": "list", "data": vectors[::-1]}

    def _image(self, document):
        return {"created": 1, "data": [{"b64_json": base64.b64encode(self.picture).decode()}]}


SAID = web.ResponseKey("said", dict)
HI = {"role": "user", "content": "Hi"}


def chunks_for(event, said):
    def choice(finish_reason=None, **delta):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": choices}

    match event:
        case {"type": "message_start"}:
            said["usage"] = event["message"]["usage"]
            yield choice(role="assistant", content="")
        case {"content_block": {"type": "tool_use", "id": call_id, "name": name}}:
            said["calls"] += 1
            function = {"name": name, "arguments": ""}
            yield choice(tool_calls=[{"index": said["calls"], "id": call_id, "function": function}])
        case {"delta": {"partial_json": text}}:
            yield choice(tool_calls=[{"index": said["calls"], "function": {"arguments": text}}])
        case {"delta": {"text": text}}:
            yield choice(content=text)
        case {"delta": {"thinking": text}}:
            yield choice(reasoning_content=text)
        case {"type": "message_delta"}:
            yield choice(FINISH_REASONS.get(event["delta"]["stop_reason"], "error"))
            read, written = (said["usage"][f"cache_{kind}_input_tokens"] for kind in ("read", "creation"))
            usage = {
                "prompt_tokens": said["usage"]["input_tokens"] + read + written,
                "completion_tokens": event["usage"]["output_tokens"],
                "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            }
            usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"]
            yield {"choices": [], "usage": usage}
        case {"type": "message_stop"}:
            yield "[DONE]"
        case {"type": "error"}:
            yield {"error": event["error"]}


@pytest.fixture
def gpt(settings):
    """The stand-in, as the provider `local`."""
    with OpenAIStandIn() as stand_in:
        local = {"api_key": stand_in.api_key, "base_url": stand_in.base_url}
        settings.JOURNEY_PROVIDERS = {**settings.JOURNEY_PROVIDERS, "local": local}
        settings.JOURNEY_RETRY_SECONDS = 0.001
        yield stand_in
