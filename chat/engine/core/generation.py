"""One request outside any conversation: the same loop, over a journal in memory."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Any

from chat.engine.core.agent import BaseAgent
from chat.engine.core.calls import Call
from chat.engine.core.loop import Loop
from chat.engine.core.memory import MemoryJournal
from chat.engine.core.model import CallSettings, Delta, Model, ModelError, Reply, Usage
from chat.engine.core.parts import text_of
from chat.engine.core.retry import Backoff
from chat.engine.core.steps import Ending, Said, Step, StepResult
from chat.engine.core.stop import StopCondition
from chat.engine.core.telemetry import Telemetry
from chat.engine.core.tools import Tool

Progress = Delta | Reply | ModelError  # Either of the last two ends a draft.


@dataclass(frozen=True)
class TextResult:
    text: str  # Of the last step.
    ending: Ending
    calls: Sequence[Call]
    usage: Usage  # Of the replies that finished. The spending caps count broken ones too.
    warnings: Sequence[str]


@dataclass
class WatchedJournal(MemoryJournal):
    progress: asyncio.Queue[Progress | None] = field(default_factory=asyncio.Queue)
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)

    def add_to_draft(self, delta: Delta) -> None:
        self.report(delta)

    def record(self, result: StepResult) -> None:
        super().record(result)
        self.report(result.reply)

    def note_failure(self, error: ModelError, *, retry_in: float | None) -> None:
        self.report(error)

    def report(self, progress: Progress | None) -> None:
        self.loop.call_soon_threadsafe(self.progress.put_nowait, progress)


@dataclass
class Generation(BaseAgent[Any]):
    """An agent that answers one prompt. Its `usage` can be read afterwards, even if it failed."""

    model: Model
    prompt: str
    instructions: str = ""
    tools: Sequence[Tool] = ()
    stop_when: Sequence[StopCondition] = ()
    max_steps: int = BaseAgent.max_steps
    context: Any = None  # For the tools.
    settings: CallSettings = field(default_factory=CallSettings)
    backoff: Backoff = field(default_factory=Backoff)
    timeout: float | None = None
    telemetry: Telemetry = field(default_factory=Telemetry)
    journal_type: type[WatchedJournal] = WatchedJournal
    usage: Usage = field(default=Usage(), init=False)

    def __post_init__(self) -> None:
        for tool in self.tools:
            if not isinstance(tool, Tool):
                raise ValueError(f"The hosted tool {tool.name!r} works only in a conversation.")
            if tool.function is None or tool.needs_approval:
                raise ValueError(
                    f"The tool {tool.name!r} needs a person, so it works only in a conversation."
                )
        choices = ["auto", "none", "required", *(tool.name for tool in self.tools)]
        if self.settings.tool_choice not in (None, *choices):
            raise ValueError(f"tool_choice must be one of {choices}, not {self.settings.tool_choice!r}.")

    async def result(self) -> TextResult:
        return await self._run(self._journal())

    async def stream(self) -> AsyncGenerator[str, None]:
        """Yields the text of every step as it arrives.

        Text cannot be taken back once it is yielded, so a step that fails after that is not retried.
        """
        gap, is_in_text = "", False
        async with aclosing(self.follow()) as batches:
            async for batch in batches:
                for progress in batch:
                    if isinstance(progress, Reply) and not is_in_text and text_of(progress.parts):
                        yield gap + text_of(progress.parts)  # From middleware, with no deltas.
                        gap = "\n\n"
                    elif isinstance(progress, Reply) and is_in_text:
                        gap, is_in_text = "\n\n", False
                    elif isinstance(progress, ModelError) and is_in_text:
                        raise progress
                    elif isinstance(progress, Delta) and progress.kind == "text" and progress.text:
                        yield gap + progress.text
                        gap, is_in_text = "", True

    async def follow(self) -> AsyncGenerator[list[Progress], None]:
        """Runs the generation, and yields its progress in batches: all that happened since the last yield."""
        journal = self._journal()
        running = asyncio.create_task(self._run(journal))
        running.add_done_callback(lambda _: journal.report(None))
        try:
            while True:
                batch = [await journal.progress.get()]
                batch += [journal.progress.get_nowait() for _ in range(journal.progress.qsize())]
                yield [progress for progress in batch if progress]
                if batch[-1] is None:
                    running.result()
                    return
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    def before_step(self, context: Any, step: Step) -> None:
        step.settings, step.context_budget = replace(self.settings), None
        if step.number > 1 and step.settings.tool_choice != "none":
            step.settings.tool_choice = "auto"  # Otherwise a forced call would be made for ever.

    def after_step(self, context: Any, result: StepResult) -> None:
        self.usage += result.reply.usage

    def _journal(self) -> WatchedJournal:
        return self.journal_type(self.instructions, [tool.spec for tool in self.tools], [Said(self.prompt)])

    async def _run(self, journal: MemoryJournal) -> TextResult:
        loop = Loop(self, self.context, journal, self.model, self.backoff, telemetry=self.telemetry)
        async with asyncio.timeout(self.timeout):
            ending = await loop.run()
        if journal.error:
            raise journal.error
        steps = journal.results
        calls = [call for step in steps for call in step.calls]
        warnings = dict.fromkeys(warning for step in steps for warning in step.reply.warnings)
        return TextResult(text_of(steps[-1].reply.parts), ending, calls, self.usage, list(warnings))
