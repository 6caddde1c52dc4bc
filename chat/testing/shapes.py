"""The fields that a request may have. Anything else is refused, sampling parameters included."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError

from chat.testing.rejection import Rejected

_CallId = Annotated[str, Field(pattern=r"^[a-zA-Z0-9_-]+$")]
_ToolName = Annotated[str, Field(pattern=r"^[a-zA-Z0-9_-]{1,128}$")]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class _CacheControl(_Closed):
    type: Literal["ephemeral"]
    ttl: Literal["5m", "1h"] = "5m"


class _Cacheable(_Closed):
    cache_control: _CacheControl | None = None


class _Text(_Cacheable):
    type: Literal["text"]
    text: str
    citations: list[dict[str, Any]] | None = None


class _Thinking(_Closed):
    type: Literal["thinking"]
    thinking: str
    signature: str


class _RedactedThinking(_Closed):
    type: Literal["redacted_thinking"]
    data: str


class _ToolUse(_Cacheable):
    type: Literal["tool_use", "server_tool_use"]
    id: _CallId
    name: _ToolName
    input: dict[str, Any]
    caller: dict[str, Any] | None = None


class _ImageSource(_Closed):
    type: Literal["base64"]
    media_type: Literal["image/jpeg", "image/png", "image/gif", "image/webp"]
    data: str


class _Image(_Cacheable):
    type: Literal["image"]
    source: _ImageSource


class _PdfSource(_Closed):
    type: Literal["base64"]
    media_type: Literal["application/pdf"]
    data: str


class _TextSource(_Closed):
    type: Literal["text"]
    media_type: Literal["text/plain"]
    data: str


class _Document(_Cacheable):
    type: Literal["document"]
    source: Annotated[_PdfSource | _TextSource, Discriminator("type")]
    title: Annotated[str, Field(min_length=1, max_length=500)] | None = None


class _Unchecked(BaseModel):
    type: Literal["search_result", "web_search_tool_result", "web_fetch_tool_result"]


def _text_or(block: Any) -> Any:
    choice = Discriminator(lambda value: "string" if isinstance(value, str) else "blocks")
    return Annotated[Annotated[str, Tag("string")] | Annotated[list[block], Tag("blocks")], choice]


_System = _text_or(_Text)
_ResultContent = _text_or(Annotated[_Text | _Image | _Document | _Unchecked, Discriminator("type")])


class _ToolResult(_Cacheable):
    type: Literal["tool_result"]
    tool_use_id: _CallId
    content: _ResultContent = ""  # type: ignore[valid-type]
    is_error: bool = False


_Block = _Text | _Image | _Document | _Thinking | _RedactedThinking | _ToolUse | _ToolResult | _Unchecked
_Content = _text_or(Annotated[_Block, Discriminator("type")])


class _Message(_Closed):
    role: Literal["user", "assistant", "system"]
    content: _Content  # type: ignore[valid-type]


class _Tool(_Cacheable):
    type: Literal["custom"] = "custom"
    name: _ToolName
    description: str = ""
    input_schema: dict[str, Any]
    eager_input_streaming: bool | None = None
    strict: bool = False
    input_examples: list[dict[str, Any]] = []


class _ServerTool(BaseModel):
    type: Annotated[str, Field(pattern=r"^web_(search|fetch)_\d{8}$")]
    name: _ToolName


def _kind_of_tool(tool: Any) -> str:
    return "server" if isinstance(tool, dict) and tool.get("type", "custom") != "custom" else "custom"


_AnyTool = Annotated[
    Annotated[_Tool, Tag("custom")] | Annotated[_ServerTool, Tag("server")], Discriminator(_kind_of_tool)
]


class _ToolChoice(_Closed):
    type: Literal["auto", "none"] = "auto"  # Current models cannot be forced to call a tool.
    disable_parallel_tool_use: bool = False


class _ThinkingConfig(_Closed):
    type: Literal["adaptive"] = "adaptive"
    display: Literal["summarized", "omitted"] | None = None


class _OutputConfig(_Closed):
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    format: dict[str, Any] | None = None


class _Body(_Cacheable):
    model: Annotated[str, Field(min_length=1)]
    max_tokens: Annotated[int, Field(ge=1, le=128_000)]
    messages: Annotated[list[_Message], Field(min_length=1, max_length=100_000)]
    system: _System = ""  # type: ignore[valid-type]
    tools: list[_AnyTool] = []
    tool_choice: _ToolChoice = Field(default_factory=_ToolChoice)
    thinking: _ThinkingConfig = Field(default_factory=_ThinkingConfig)
    output_config: _OutputConfig = Field(default_factory=_OutputConfig)
    stop_sequences: list[str] = []
    stream: bool = False
    metadata: dict[str, Any] = {}
    service_tier: Literal["auto", "standard_only"] = "auto"


def check_shape(body: object) -> None:
    try:
        _Body.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(str(key) for key in first["loc"] if key not in ("string", "blocks"))
        raise Rejected(f"{path or 'body'}: {first['msg']}") from None
