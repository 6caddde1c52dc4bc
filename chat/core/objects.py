"""Objects from a model, validated by Pydantic: whole, as they grow, element by element, or one of an enum."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError, create_model
from pydantic_core import from_json

from chat.core.agent import BaseAgent
from chat.core.arguments import InvalidArguments, validate_arguments
from chat.core.loop import Loop
from chat.core.memory import MemoryJournal
from chat.core.model import Delta, Effort, Model, Usage
from chat.core.parts import Text
from chat.core.retry import Backoff
from chat.core.steps import Ending, Said, Step, StepResult

ObjectT = TypeVar("ObjectT", bound=BaseModel)
EnumT = TypeVar("EnumT", bound=Enum)


class ObjectError(Exception):
    """The model replied, but with no valid object, even when it was told what was wrong."""

    def __init__(self, kind: Literal["invalid", "truncated", "refused"], problem: str, text: str) -> None:
        super().__init__(problem)
        self.kind, self.text = kind, text


@dataclass
class Generation(Generic[ObjectT]):
    """One request for an object. It raises `ObjectError` or `ModelError`, and has `usage` either way."""

    model: Model
    schema: type[ObjectT]
    prompt: str
    instructions: str = ""
    effort: Effort | None = None
    backoff: Backoff = field(default_factory=Backoff)
    usage: Usage = field(default=Usage(), init=False)

    async def result(self) -> ObjectT:
        return await self._run(self._journal())

    async def stream(self) -> AsyncGenerator[dict[str, Any] | ObjectT, None]:
        """Yields the object so far, unchecked, and lastly the valid one. A retry starts it from nothing."""
        journal = self._journal()
        running = asyncio.create_task(self._run(journal))
        running.add_done_callback(lambda _: journal.grew.set())
        try:
            while await journal.grew.wait() and not running.done():
                journal.grew.clear()
                with suppress(ValueError):
                    partial = from_json(journal.text, allow_partial="trailing-strings")
                    if isinstance(partial, dict):
                        yield partial
            yield running.result()
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    def _journal(self) -> "_WatchedJournal":
        return _WatchedJournal(self.instructions, said=[Said(self.prompt)])

    async def _run(self, journal: MemoryJournal) -> ObjectT:
        writer = _Writer(self)
        await Loop(writer, None, journal, self.model, self.backoff).run()
        if journal.error:
            raise journal.error
        if isinstance(writer.outcome, ObjectError):
            raise writer.outcome
        return writer.outcome


async def stream_list(
    model: Model, element: type[ObjectT], prompt: str, **options: Any
) -> AsyncGenerator[Sequence[ObjectT], None]:
    """Yields the valid elements so far, each time that they change. The last yield is the whole list."""
    schema = create_model("List", elements=(list[element], ...))  # type: ignore[valid-type]
    last: list[ObjectT] = []
    async with aclosing(Generation(model, schema, prompt, **options).stream()) as stream:
        async for value in stream:
            elements = (
                _finished(element, value.get("elements"))
                if isinstance(value, dict)
                else vars(value)["elements"]
            )
            if elements != last or not (elements or isinstance(value, dict)):
                yield (last := elements)


async def choose(model: Model, choices: type[EnumT], prompt: str, **options: Any) -> EnumT:
    schema = create_model("Choice", choice=(choices, ...))
    return choices(vars(await Generation(model, schema, prompt, **options).result())["choice"])


def _finished(element: type[ObjectT], items: Any) -> list[ObjectT]:
    """An element is known to be whole once the next has begun."""
    finished = []
    with suppress(ValidationError):
        for item in items[:-1] if isinstance(items, list) else ():
            finished.append(element.model_validate(item))
    return finished


@dataclass
class _WatchedJournal(MemoryJournal):
    grew: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def text(self) -> str:
        return "".join(delta.text for delta in self.draft if delta.kind == "text")

    def add_to_draft(self, delta: Delta) -> None:
        super().add_to_draft(delta)
        self.grew.set()


class _Writer(BaseAgent[None], Generic[ObjectT]):
    """An agent with no tools, whose second and last step is the repair."""

    max_steps = 2
    outcome: ObjectT | ObjectError

    def __init__(self, generation: Generation[ObjectT]) -> None:
        self.generation, self.effort, self.replies = generation, generation.effort, 0

    def before_step(self, context: None, step: Step) -> None:
        step.settings.output_schema = self.generation.schema.model_json_schema()
        if step.overruled:
            step.notes.append(f"That reply cannot be used. {self.outcome} Write all of it again, corrected.")

    def after_step(self, context: None, result: StepResult) -> None:
        reply = result.reply
        self.replies += 1
        self.generation.usage += reply.usage
        text = "".join(part.text for part in reply.parts if isinstance(part, Text))
        if reply.stop_reason == "refusal":
            self.outcome = ObjectError("refused", "The model declined.", text)
        elif reply.stop_reason == "length":
            self.outcome = ObjectError("truncated", "It was cut off for being too long.", text)
        else:
            try:
                self.outcome = validate_arguments(self.generation.schema, text or "null")
            except InvalidArguments as error:
                self.outcome = ObjectError("invalid", str(error), text)

    def goes_on(self, context: None, ending: Ending) -> bool:
        return isinstance(self.outcome, ObjectError) and self.outcome.kind != "refused" and self.replies < 2
