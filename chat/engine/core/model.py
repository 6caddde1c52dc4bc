"""What the loop asks of a model, and what it gets back."""

import operator
from collections.abc import AsyncGenerator, Sequence
from dataclasses import astuple, dataclass, field
from itertools import takewhile
from typing import Any, Literal, Protocol

from chat.engine.core.parts import Message, Part

Effort = Literal["low", "medium", "high", "xhigh", "max"]
StopReason = Literal["end", "tool-calls", "length", "paused", "refusal", "stopped", "other"]
SAMPLING = ("temperature", "top_p", "seed", "presence_penalty", "frequency_penalty")
SETTINGS = ("max_output_tokens", "effort", "stop_sequences", "tool_choice", *SAMPLING)
FailureKind = Literal[
    "busy",  # Rate limits, overloads and server errors.
    "connection",  # Refused, dropped or silently cut short.
    "stall",
    "garbled",  # A reply that the provider itself says to throw away.
    "binding",  # Old thinking no longer matches what precedes it.
    "auth",
    "billing",
    "request",
    "no-model",
    "cap",  # A spending cap of this site's own.
    "invalid-calls",
]


@dataclass(slots=True)
class CallSettings:
    """The settings of one model call. None leaves a setting to the model's defaults."""

    max_output_tokens: int | None = None
    effort: Effort | None = None
    stop_sequences: Sequence[str] | None = None
    tool_choice: str | None = None  # "auto", "none", "required", or a tool's name.
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    show_reasoning: bool = False
    output_schema: dict[str, Any] | None = None  # The JSON Schema that the reply's text must meet.
    with_files: bool = True  # False skips loading files, for a model that reads none.

    @property
    def output_limit(self) -> int:
        return self.max_output_tokens or 16_000

    @property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name in SETTINGS if (value := getattr(self, name)) is not None}


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]
    streams_input: bool = False
    hosted: bool = False  # The provider runs it.
    server: str = ""  # For a tool of an MCP server: that server's id, and its own name for the tool.
    remote_name: str = ""


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0  # Those neither read from the cache nor written to it.
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, astuple(self), astuple(other)))

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens


@dataclass(slots=True)
class UsageSoFar:
    """What a provider has reported of a call. It is kept up to date, for a call that ends with no reply."""

    usage: Usage = Usage()
    web_searches: int = 0
    has_begun: bool = False  # The provider took the request, and so charges for it.
    has_output: bool = False  # `usage` counts all of the output.


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    settings: CallSettings = field(default_factory=CallSettings)
    # Set by the meter, for the provider to fill in.
    so_far: UsageSoFar | None = field(default=None, compare=False, repr=False, kw_only=True)

    @property
    def new_parts(self) -> list[Part]:
        """The parts that were added since the model's last reply."""
        newest_first = list(takewhile(lambda message: message.role != "assistant", reversed(self.messages)))
        return [part for message in reversed(newest_first) for part in message.parts]


@dataclass(frozen=True, slots=True)
class Delta:
    """A streamed piece of the part that will be `Reply.parts[index]`. An empty one marks its start."""

    index: int
    kind: Literal["text", "reasoning", "tool-call"]
    text: str
    tool: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    parts: tuple[Part, ...]
    stop_reason: StopReason = "end"
    usage: Usage = Usage()
    model: str = ""
    warnings: tuple[str, ...] = ()
    web_searches: int = 0
    seconds: float = field(default=0, compare=False)
    first_token_seconds: float | None = field(default=None, compare=False)
    charge_id: int | None = field(default=None, compare=False)  # Its entry in the spending ledger.


class ModelError(Exception):
    """The model gave no usable reply. The message is for staff, not for the person chatting."""

    def __init__(
        self, kind: FailureKind, detail: str, *, retry_after: float | None = None, status: int | None = None
    ) -> None:
        super().__init__(detail)
        self.kind = kind
        self.retry_after = retry_after
        self.status = status
        # False if the provider has put it down to something else.
        self.may_be_a_file = kind == "request" and status in (400, 413)
        self.paths: Sequence[str] = ()  # The places in the request's body that the provider blames.
        self.file_ids: Sequence[str] = ()  # The files at those places.

    @property
    def retryable(self) -> bool:
        return self.kind in ("busy", "connection", "stall", "garbled")


class Model(Protocol):
    @property
    def id(self) -> str: ...

    def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        """Yields deltas and then one reply, or raises `ModelError`. It never retries."""
