"""OpenTelemetry spans for runs, steps and tools, to the GenAI conventions."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from chat.engine.core.calls import Call, ToolState
from chat.engine.core.model import SAMPLING, ModelError, Reply, Request
from chat.engine.core.parts import Message, Note, Part, Reasoning, Text, ToolCall, ToolResult, is_private

Attributes = dict[str, Any]

_FINISH_REASONS = {"end": "stop", "tool-calls": "tool_call", "refusal": "content_filter"}


class Telemetry:
    """Telemetry that records nothing, for when it is off.

    Each method is a context manager around the work. `run` and `step` yield a callback for its outcome.
    """

    @contextmanager
    def run(self) -> Iterator[Callable[[ModelError], None]]:
        yield lambda error: None

    @contextmanager
    def step(self, model_id: str, request: Request) -> Iterator[Callable[[Reply], None]]:
        yield lambda reply: None

    @contextmanager
    def tool(self, call: Call) -> Iterator[None]:
        yield


@dataclass
class Spans(Telemetry):
    with_content: bool
    agent: str = ""
    conversation: str = ""

    @contextmanager
    def run(self) -> Iterator[Callable[[ModelError], None]]:
        with self._span("invoke_agent", self.agent, {}) as span:
            yield lambda error: _fail(span, error.kind)

    @contextmanager
    def step(self, model_id: str, request: Request) -> Iterator[Callable[[Reply], None]]:
        provider, _, name = model_id.partition(":") if ":" in model_id else ("", "", model_id)
        settings = request.settings
        facts: Attributes = {"provider.name": provider, "request.model": name}
        facts |= {f"request.{key}": getattr(settings, key) for key in ("stop_sequences", *SAMPLING)}
        facts["request.max_tokens"] = settings.max_output_tokens
        if self.with_content:
            facts["system_instructions"] = _json([{"type": "text", "content": request.instructions}])
            facts["input.messages"] = _json([_message(message) for message in request.messages])
        with self._span("chat", name, facts, is_remote=True) as span:
            yield lambda reply: span.set_attributes(_prefixed(self._outcome(reply)))

    @contextmanager
    def tool(self, call: Call) -> Iterator[None]:
        if call.private and self.with_content:
            with replace(self, with_content=False).tool(call):
                yield
            return
        facts = {"tool.name": call.name, "tool.call.id": call.id, "tool.type": "function"}
        with self._span("execute_tool", call.name, facts) as span:
            yield
            span.set_attribute("journey.tool.state", call.state.value)
            if call.state is ToolState.OUTPUT_ERROR:
                _fail(span, str(call.cause))
            if self.with_content:
                result = call.result().text if call.state.is_final else ""
                span.set_attributes(
                    _prefixed({"tool.call.arguments": _json(call.input), "tool.call.result": result})
                )

    def _outcome(self, reply: Reply) -> Attributes:
        usage, reason = reply.usage, _FINISH_REASONS.get(reply.stop_reason, reply.stop_reason)
        facts: Attributes = {
            "response.model": reply.model.split(":", 1)[-1],
            "response.finish_reasons": [reason],
            "response.time_to_first_chunk": reply.first_token_seconds,
            "usage.input_tokens": usage.total - usage.output_tokens,
            "usage.output_tokens": usage.output_tokens,
            "usage.cache_read.input_tokens": usage.cache_read_tokens,
            "usage.cache_creation.input_tokens": usage.cache_write_tokens,
        }
        if self.with_content:
            said = _message(Message("assistant", reply.parts))
            facts["output.messages"] = _json([{**said, "finish_reason": reason}])
        return facts

    @contextmanager
    def _span(
        self, operation: str, subject: str, facts: Attributes, is_remote: bool = False
    ) -> Iterator[Any]:
        from opentelemetry import trace

        facts = {"agent.name": self.agent, "conversation.id": self.conversation, **facts}
        # An exception's message can quote the conversation, so it is recorded only `with_content`.
        with trace.get_tracer("journey").start_as_current_span(
            f"{operation} {subject}".strip(),
            kind=trace.SpanKind.CLIENT if is_remote else trace.SpanKind.INTERNAL,
            attributes=_prefixed({"operation.name": operation, **facts}),
            record_exception=self.with_content,
            set_status_on_exception=False,
        ) as span:
            try:
                yield span
            except Exception as error:
                _fail(span, error.kind if isinstance(error, ModelError) else type(error).__name__)
                raise


def _fail(span: Any, kind: str) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attribute("error.type", kind)
    span.set_status(StatusCode.ERROR)


def _prefixed(facts: Attributes) -> Attributes:
    return {f"gen_ai.{name}": value for name, value in facts.items() if value not in (None, "")}


def _json(value: Sequence[Any] | Attributes | None) -> str:
    return json.dumps(value, ensure_ascii=False)


def _message(message: Message) -> Attributes:
    parts = (_part(part) for part in message.parts if not is_private(part))
    return {"role": message.role, "parts": list(filter(None, parts))}


def _part(part: Part) -> Attributes | None:
    match part:
        case Text() | Note():
            return {"type": "text", "content": part.text}
        case Reasoning():
            return {"type": "reasoning", "content": part.text}
        case ToolCall():
            return {"type": "tool_call", "id": part.id, "name": part.name, "arguments": part.arguments}
        case ToolResult():
            return {"type": "tool_call_response", "id": part.call_id, "response": part.text}
    return None
