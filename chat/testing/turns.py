"""What a script is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from chat.engine.core.model import Usage
from chat.testing.signals import Hold


@dataclass(frozen=True)
class Thinking:
    """A thinking block. As with the real API, its text is sent only if the request asks to see reasoning."""

    text: str = ""
    _: KW_ONLY
    hold: Hold | None = None  # After the text, before the signature.


@dataclass(frozen=True)
class ToolUse:
    """A call. A string as `input` is sent as it is, so it can be broken JSON."""

    name: str
    input: Mapping[str, Any] | str = ""
    _: KW_ONLY
    id: str = ""
    hold: Hold | None = None  # Halfway through the input.


@dataclass(frozen=True)
class Block:
    """Any other content block, as the API would send it."""

    content: Mapping[str, Any]


@dataclass(frozen=True)
class HttpError:
    status: int = 529
    message: str = "A scripted failure."
    _: KW_ONLY
    retry_after: float | str | None = None
    code: str = ""
    paths: Sequence[str] = ()  # The blocks at fault, such as "messages.0.content.1".


@dataclass(frozen=True)
class ErrorEvent:
    """An error inside a stream that began with 200."""

    type: str = "overloaded_error"
    message: str = "A scripted failure."


@dataclass(frozen=True)
class Drop:
    """The connection breaks."""


@dataclass(frozen=True)
class Stall:
    """Nothing more is sent. `ScriptedModel` reports the stall at once."""


@dataclass(frozen=True)
class Truncate:
    """The body ends cleanly, before the message has."""


Piece = str | Thinking | ToolUse | Block | Hold | HttpError | ErrorEvent | Drop | Stall | Truncate


class Turn:
    """One reply, piece by piece. Strings with nothing but holds between them make one block of text.

    A hold, drop or stall that comes first happens before the response's headers.

    `stop` is a stop reason in the loop's words ("length") or the API's ("max_tokens"). `pace` is the seconds
    between deltas, and a delta is one word.
    """

    def __init__(self, *pieces: Piece, stop: str = "", usage: Usage | None = None, pace: float = 0) -> None:
        for position, piece in enumerate(pieces):
            if not isinstance(piece, Piece):
                raise TypeError(f"A turn is made of text, Thinking, ToolUse, Hold or faults, not {piece!r}.")
            if isinstance(piece, HttpError) and not all(isinstance(p, Hold) for p in pieces[:position]):
                raise ValueError("An HttpError cannot follow content. Use ErrorEvent inside a stream.")
        self.pieces, self.stop, self.usage, self.pace = pieces, stop, usage, pace
