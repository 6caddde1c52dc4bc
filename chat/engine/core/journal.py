"""Where a run keeps what it has done. The loop itself remembers nothing that a crash could lose."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol, TypeVar

from chat.engine.core.calls import Call, Progress
from chat.engine.core.model import CallSettings, Delta, ModelError, Request
from chat.engine.core.parts import File, Note
from chat.engine.core.steps import Ending, Said, StepResult

if TYPE_CHECKING:
    from chat.engine.core.running import Running

T = TypeVar("T")

# Current models refuse a transcript that ends on their own turn.
GO_ON = Note("Go on.")


class Journal(Protocol):
    async def commit(self, work: Callable[[], T]) -> T:
        """Runs `work` atomically. `steps` and the methods after it are called only inside it."""

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Runs slow, blocking `work` outside any transaction."""

    async def load_files(self, request: Request) -> Request:
        """Returns the request with its files' data filled in, leaving out any file that is lost."""

    def context_for(self, context: T, running: "Running") -> T:
        """Returns the context for a tool that runs outside any transaction."""

    def add_to_draft(self, delta: Delta) -> None: ...

    def discard_draft(self) -> None: ...

    def steps(self) -> Sequence[StepResult]:
        """Returns this run's steps since the person last wrote, with the current state of their calls."""

    def last_calls(self) -> Sequence[Call]:
        """Returns the calls of the reply that the transcript ends on, whichever run it came from."""

    def has_unread_input(self) -> bool:
        """Whether the person has sent something that the model has yet to read."""

    def is_paused(self) -> bool:
        """Whether someone else is answering the person, so that the model must not."""

    def time_limit(self, seconds: float) -> AbstractContextManager[None]:
        """Returns a context manager that limits how long each query inside it may take."""

    def compact(self, summary: str, *, keep: int) -> None:
        """Starts a new epoch, in which the summary replaces all but the last `keep` messages."""

    def step_is_open(self) -> bool:
        """Whether the transcript ends on a turn that the model has yet to answer."""

    def waiting(self) -> Sequence[Said]: ...

    def open_step(self, notes: Sequence[str], *, with_waiting: bool) -> None:
        """Appends what the model has not seen: results, then notes, then waiting text."""

    def request(self, settings: CallSettings) -> Request: ...

    def knows_call(self, call_id: str) -> bool: ...

    def record(self, result: StepResult) -> None: ...

    def update(self, call: Call) -> None: ...

    def show_progress(self, call_id: str, progress: Progress) -> None: ...

    def note_failure(self, error: ModelError, *, retry_in: float | None) -> None: ...

    def drop_reasoning(self, reason: str) -> None:
        """Starts a new epoch, in which no earlier thinking is sent."""

    def leave_out(self, files: Sequence[File], reason: str) -> None:
        """Starts a new epoch, in which a note replaces each of these files."""

    def end(self, ending: Ending, error: ModelError | None = None) -> None: ...
