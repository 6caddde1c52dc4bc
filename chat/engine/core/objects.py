"""Objects from a model, validated by Pydantic: whole, as they grow, or element by element."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from chat.engine.core.arguments import InvalidArguments, validate_arguments
from chat.engine.core.generation import Generation
from chat.engine.core.model import Delta, Model, Reply
from chat.engine.core.parts import Text
from chat.engine.core.steps import Ending, Step, StepResult

ObjectT = TypeVar("ObjectT", bound=BaseModel)


class ObjectError(Exception):
    """The model replied, but with no valid object, even when it was told what was wrong."""

    def __init__(self, kind: Literal["invalid", "truncated", "refused"], problem: str, text: str) -> None:
        super().__init__(problem)
        self.kind, self.text = kind, text


class ObjectGeneration(Generation, Generic[ObjectT]):
    """Generates an object that fits a schema. An invalid reply is sent back once, to be repaired."""

    def __init__(self, model: Model, schema: type[ObjectT], prompt: str, **options: Any) -> None:
        super().__init__(model, prompt, **options)
        self.schema, self.tries = schema, 0
        self.outcome: ObjectT | ObjectError = ObjectError("invalid", "The model wrote no object.", "")

    async def object(self) -> ObjectT:
        await self.result()
        return self._valid()

    async def stream_object(self) -> AsyncGenerator[dict[str, Any] | ObjectT, None]:
        """Yields the object so far, unchecked, and lastly the valid one. A retry starts it from nothing."""
        text = ""
        async with aclosing(self.follow()) as batches:
            async for batch in batches:
                for progress in batch:
                    if not isinstance(progress, Delta):
                        text = ""
                    elif progress.kind == "text":
                        text += progress.text
                with suppress(ValueError):
                    if isinstance(partial := from_json(text, allow_partial="trailing-strings"), dict):
                        yield partial
        yield self._valid()

    def before_step(self, context: Any, step: Step) -> None:
        super().before_step(context, step)
        step.settings.output_schema = self.schema.model_json_schema()
        if step.overruled:
            step.notes.append(f"That reply cannot be used. {self.outcome} Write all of it again, corrected.")

    def after_step(self, context: Any, result: StepResult) -> None:
        super().after_step(context, result)
        if not result.calls:
            self.outcome, self.tries = _read(self.schema, result.reply), self.tries + 1

    def goes_on(self, context: Any, ending: Ending) -> bool:
        return isinstance(self.outcome, ObjectError) and self.outcome.kind != "refused" and self.tries == 1

    def _valid(self) -> ObjectT:
        if isinstance(self.outcome, ObjectError):
            raise self.outcome
        return self.outcome


def finished_elements(element: type[ObjectT], items: Any) -> Sequence[ObjectT]:
    """Returns the finished elements of a list that is still streaming, up to the first invalid one.

    An element is known to be finished once the next has begun.
    """
    finished = []
    with suppress(ValidationError):
        for item in items[:-1] if isinstance(items, list) else ():
            finished.append(element.model_validate(item))
    return finished


def _read(schema: type[ObjectT], reply: Reply) -> ObjectT | ObjectError:
    text = "".join(part.text for part in reply.parts if isinstance(part, Text))
    if reply.stop_reason == "refusal":
        return ObjectError("refused", "The model declined.", text)
    if reply.stop_reason == "length":
        return ObjectError("truncated", "It was cut off for being too long.", text)
    try:
        return validate_arguments(schema, text or "null")
    except InvalidArguments as error:
        return ObjectError("invalid", str(error), text)
