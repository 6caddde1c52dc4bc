"""A tool call, and the states that it passes through until it has its one result."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import takewhile
from typing import Any, Literal

from chat.engine.core.parts import File, ToolResult
from chat.engine.core.text import clean, quote, to_storable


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
    NOT_ALLOWED = "not-allowed"
    STALE = "stale"
    SKIPPED = "skipped"


_EXPLANATIONS = {
    Cause.CUT_OFF: "Your reply was cut off before this call was complete, so it did not run. Be briefer.",
    Cause.INTERRUPTED: "This call was interrupted before it finished.",
    Cause.UNKNOWN: "Outcome unknown: this call was interrupted and may or may not have taken effect. "
    "It was not repeated.",
    Cause.TYPED_PAST: "Not answered: the person typed a message instead. It follows.",
    Cause.NOT_SEEN: "Not seen: the person had already sent another message. It follows.",
    Cause.NOT_ALLOWED: "Not run: the person does not have permission to do this.",
    Cause.STALE: "Not run: what it would act on changed after approval was asked. Look again first.",
    Cause.SKIPPED: "Not run: an earlier call in this step needed approval and was not carried out. "
    "Make this call again only if it is still wanted without that one.",
    Cause.WITHDRAWN: "Withdrawn: this no longer needs an answer.",
}
_NOT_ERRORS = (Cause.TYPED_PAST, Cause.NOT_SEEN, Cause.WITHDRAWN)


@dataclass(frozen=True, slots=True)
class Entity:
    """Something that a tool touched, for the working memory."""

    kind: str
    id: str
    label: str
    gone: bool = False


@dataclass(frozen=True, slots=True)
class Approval:
    summary: str
    target: str  # A digest of what the call would act on, as it was when the person was asked.
    approved: bool | None = None
    reason: str = ""
    by: str = ""
    at: str = ""
    consequences: Sequence[str] = ()  # What the person was told would follow.
    # A digest of the state behind those sentences. Blank if the tool had none to give when it asked.
    consequences_digest: str = ""

    @property
    def decided_at(self) -> datetime:
        return datetime.fromisoformat(self.at)


@dataclass(frozen=True, slots=True)
class Progress:
    text: str
    fraction: float | None = None


@dataclass(frozen=True, slots=True)
class Question:
    """What a tool asks the person in the middle of a call, as a flat JSON Schema."""

    message: str
    schema: dict[str, Any]
    # Blank while it is open. It is "cancel" if the person sent a message instead.
    action: Literal["", "accept", "decline", "cancel"] = ""
    answer: dict[str, Any] | None = None
    state: Any = None  # What the tool needs in order to go on.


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
    approval: Approval | None = None
    for_model: Any = None  # If set, the model is sent this in place of `output`.
    entities: Sequence[Entity] = ()
    files: Sequence[File] = ()
    questions: Sequence[Question] = ()
    progress: Progress | None = None
    private: bool = False

    @property
    def is_ready(self) -> bool:
        """Whether the call is waiting for the server to run it."""
        may_run = self.state in (ToolState.INPUT_AVAILABLE, ToolState.APPROVAL_RESPONDED)
        return may_run and not self.interactive and not self.open_question

    @property
    def open_question(self) -> Question | None:
        is_open = self.questions and not self.questions[-1].action and not self.state.is_final
        return self.questions[-1] if is_open else None

    def answer(self, action: Literal["accept", "decline", "cancel"], answer: Any = None) -> None:
        """Closes the open question."""
        self.questions = [*self.questions[:-1], replace(self.questions[-1], action=action, answer=answer)]

    def decide(self, *, approved: bool, reason: str, by: str, at: datetime) -> None:
        assert self.approval
        reason = "" if approved else reason
        self.approval = replace(self.approval, approved=approved, reason=reason, by=by, at=at.isoformat())
        self.state = ToolState.APPROVAL_RESPONDED if approved else ToolState.OUTPUT_DENIED
        if not approved:
            self.output = "Not run: the person denied it." + (
                f" Their reason: {quote(reason)}" if reason else ""
            )

    def succeed(self, output: Any, *, for_model: Any = None, entities: Sequence[Entity] = ()) -> None:
        self.output, self.for_model = to_storable(output), to_storable(for_model)
        self.entities = [replace(e, id=clean(str(e.id)), label=clean(e.label)[:200]) for e in entities]
        self.state = ToolState.OUTPUT_AVAILABLE

    def close(self, cause: Cause, explanation: str = "") -> None:
        self.cause = cause
        self.output = clean(explanation).strip() or _EXPLANATIONS.get(cause, "The call failed.")
        if cause not in _NOT_ERRORS:
            self.state = ToolState.OUTPUT_ERROR
        elif self.approval:
            self.state, self.output = ToolState.OUTPUT_DENIED, f"Not run. {self.output}"
        else:
            self.state = ToolState.OUTPUT_AVAILABLE

    def result(self) -> ToolResult:
        told = self.output if self.for_model is None else self.for_model
        text = told if isinstance(told, str) and told.strip() else json.dumps(told, ensure_ascii=False)
        return ToolResult(self.id, text, is_error=self.state is ToolState.OUTPUT_ERROR)


def calls_ahead(call: Call, calls: Sequence[Call]) -> list[Call]:
    """Returns the calls to server tools that come before this one among the calls of its step."""
    return [other for other in takewhile(lambda other: other.id != call.id, calls) if not other.interactive]


def waits_its_turn(call: Call, calls: Sequence[Call]) -> bool:
    """Returns whether the call could run, but for an earlier one of its step that has no result yet."""
    return call.is_ready and not all(other.state.is_final for other in calls_ahead(call, calls))
