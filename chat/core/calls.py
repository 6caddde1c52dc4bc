"""A tool call on its way to its one result."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from chat.core.parts import ToolResult
from chat.core.text import clean, to_storable


class ToolState(StrEnum):
    INPUT_STREAMING = "input-streaming"
    INPUT_AVAILABLE = "input-available"
    APPROVAL_REQUESTED = "approval-requested"
    APPROVAL_RESPONDED = "approval-responded"
    OUTPUT_AVAILABLE = "output-available"
    OUTPUT_ERROR = "output-error"
    OUTPUT_DENIED = "output-denied"

    @property
    def is_final(self) -> bool:
        return self.startswith("output-")


class Cause(StrEnum):
    """Why a call ended without the result that it asked for."""

    INVALID = "invalid"
    CUT_OFF = "cut-off"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    UNKNOWN = "outcome-unknown"
    TYPED_PAST = "typed-past"
    NOT_SEEN = "not-seen"
    WITHDRAWN = "withdrawn"


_EXPLANATIONS = {
    Cause.CUT_OFF: "Your reply was cut off before this call was complete, so it did not run. Be briefer.",
    Cause.INTERRUPTED: "This call was interrupted before it finished.",
    Cause.UNKNOWN: "Outcome unknown: this call was interrupted and may or may not have taken effect. "
    "It was not repeated.",
    Cause.TYPED_PAST: "Not answered: the person typed a message instead. It follows.",
    Cause.NOT_SEEN: "Not seen: the person had already sent another message. It follows.",
    Cause.WITHDRAWN: "Withdrawn: this no longer needs an answer.",
}
_NOBODYS_FAULT = (Cause.TYPED_PAST, Cause.NOT_SEEN, Cause.WITHDRAWN)


@dataclass(slots=True)
class Call:
    id: str
    name: str
    input: dict[str, Any] | None = None  # None when the arguments were not valid.
    state: ToolState = ToolState.INPUT_AVAILABLE
    interactive: bool = False
    started: bool = False
    output: Any = None
    cause: Cause | None = None

    def succeed(self, output: Any) -> None:
        self.state, self.output = ToolState.OUTPUT_AVAILABLE, to_storable(output)

    def close(self, cause: Cause, explanation: str = "") -> None:
        self.state = ToolState.OUTPUT_AVAILABLE if cause in _NOBODYS_FAULT else ToolState.OUTPUT_ERROR
        self.cause = cause
        self.output = clean(explanation).strip() or _EXPLANATIONS.get(cause, "The call failed.")

    def result(self) -> ToolResult:
        is_prose = isinstance(self.output, str) and self.output.strip()
        text = self.output if is_prose else json.dumps(self.output, ensure_ascii=False)
        return ToolResult(self.id, text, is_error=self.state is ToolState.OUTPUT_ERROR)
