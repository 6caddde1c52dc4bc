"""Messages as plain values, the same for every provider.

`raw` is the provider's own block as JSON text. Only the provider that wrote it reads it, to replay the
block exactly. A part that is `private` is shown to the person, and is never sent to a model or to telemetry.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Literal, get_args

from chat.engine.core.text import quote

PostSource = Literal["site", "staff", "handover", "event"]


@dataclass(frozen=True, slots=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    raw: str = ""
    private: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Note:
    """What the server tells the model. The person never sees it."""

    kind: ClassVar[str] = "note"
    text: str


@dataclass(frozen=True, slots=True)
class Post:
    """Words from neither the person nor the model. The model is sent them as a note."""

    kind: ClassVar[str] = "post"
    source: PostSource
    text: str
    author: str = ""  # For staff.

    def as_note(self) -> Note:
        lead = {
            "site": "The site showed the person this message:",
            "staff": f"A member of staff, {quote(self.author)}, wrote to the person:",
            "handover": "The person was shown this, about who is answering them:",
            "event": "The site reports an event, which the person has not been shown:",
        }
        return Note(f"{lead[self.source]} {quote(self.text)}")


@dataclass(frozen=True, slots=True)
class File:
    """What a person attached, or a tool returned. Its `data` is filled in for each request, not stored."""

    kind: ClassVar[str] = "file"
    id: str
    name: str
    media_type: str
    size: int = 0
    pages: int = 0
    from_tool: bool = False
    data: str = field(default="", repr=False)  # Text as it is, and anything else in base64.
    private: bool = field(default=False, kw_only=True)

    @property
    def is_text(self) -> bool:
        return self.media_type == "text/plain"

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


@dataclass(frozen=True, slots=True)
class Reasoning:
    """The model's thinking. Without `raw` it is unfinished: it can be shown, but is never sent back."""

    kind: ClassVar[str] = "reasoning"
    text: str
    raw: str = ""


@dataclass(frozen=True, slots=True)
class ToolCall:
    kind: ClassVar[str] = "tool-call"
    id: str
    name: str
    arguments: str  # As the model wrote them, so possibly not JSON at all.
    raw: str = ""
    private: bool = field(default=False, kw_only=True)  # Its result is then private too.


@dataclass(frozen=True, slots=True)
class ToolResult:
    kind: ClassVar[str] = "tool-result"
    call_id: str
    text: str
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class Opaque:
    """A block that only its provider understands."""

    kind: ClassVar[str] = "opaque"
    raw: str


@dataclass(frozen=True, slots=True)
class Source:
    """A web page that a reply draws on. It is shown, and never sent back."""

    kind: ClassVar[str] = "source"
    url: str
    title: str

    @property
    def site(self) -> str:
        return re.split(r"[/\\?#]", self.url)[2].rpartition("@")[2].removeprefix("www.")


Part = Text | Note | Post | File | Reasoning | ToolCall | ToolResult | Opaque | Source
Role = Literal["user", "assistant"]

_PART_TYPES = {part_type.kind: part_type for part_type in get_args(Part)}


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    parts: tuple[Part, ...]
    model: str = ""  # The "provider:model" that wrote it.

    def without_reasoning(self) -> "Message":
        return Message(self.role, tuple(p for p in self.parts if not isinstance(p, Reasoning)), self.model)


def is_private(part: Part) -> bool:
    return isinstance(part, Text | File | ToolCall) and part.private


def dump_parts(parts: Iterable[Part]) -> list[dict[str, Any]]:
    return [{"kind": part.kind, **asdict(part)} for part in parts]


def load_parts(items: Iterable[Mapping[str, Any]]) -> tuple[Part, ...]:
    return tuple(
        _PART_TYPES[item["kind"]](**{name: value for name, value in item.items() if name != "kind"})
        for item in items
    )


def text_of(parts: Iterable[Part]) -> str:
    return "\n\n".join(part.text for part in parts if isinstance(part, Text) and part.text.strip())
