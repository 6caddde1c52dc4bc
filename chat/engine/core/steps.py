"""A step before and after the model has answered, and the ways in which a run ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from chat.engine.core.calls import Call
from chat.engine.core.model import CallSettings, Model, ModelError, Reply
from chat.engine.core.parts import File


class Ending(StrEnum):
    DONE = "done"
    WAITING = "waiting"  # For a person to answer a call.
    STEP_LIMIT = "step-limit"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    STOPPED = "stopped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    crossed: bool = False  # Sent before the latest reply was finished, so not an answer to it.
    files: Sequence[File] = ()
    private: bool = False  # No model is sent it. See `Agent.is_private`.

    @property
    def has_files(self) -> bool:
        return bool(self.files)


@dataclass(slots=True, kw_only=True)
class Step:
    """A step about to be taken. `Agent.before_step` may change the first six fields."""

    model: Model | None
    settings: CallSettings
    retries: int
    context_budget: int | None = None  # None for a model that does not read the transcript.
    notes: list[str] = field(default_factory=list)
    reply: Reply | None = None  # The agent's own. With it, no model is called.
    number: int = 1  # Counted from the person's last input.
    said: Sequence[Said] = ()
    failure: ModelError | None = None  # Why the model picked before could not take this step.
    overruled: Ending | None = None  # How the run would have ended, had `Agent.goes_on` let it.


@dataclass(frozen=True, slots=True)
class StepResult:
    reply: Reply
    calls: Sequence[Call] = ()
