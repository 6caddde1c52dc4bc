"""Text and objects from one prompt. To cancel, cancel the task or close the generator."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from enum import Enum
from typing import Any, TypeVar, Unpack

from pydantic import create_model

from chat.ai.options import Options, arguments_for
from chat.engine.core.generation import Generation, TextResult
from chat.engine.core.objects import ObjectGeneration, ObjectT, finished_elements

EnumT = TypeVar("EnumT", bound=Enum)


async def generate_text(prompt: str, **options: Unpack[Options]) -> TextResult:
    return await Generation(prompt=prompt, **arguments_for(options)).result()


def stream_text(prompt: str, **options: Unpack[Options]) -> AsyncGenerator[str, None]:
    return Generation(prompt=prompt, **arguments_for(options)).stream()


async def generate_object(schema: type[ObjectT], prompt: str, **options: Unpack[Options]) -> ObjectT:
    return await ObjectGeneration(schema=schema, prompt=prompt, **arguments_for(options)).object()


def stream_object(
    schema: type[ObjectT], prompt: str, **options: Unpack[Options]
) -> AsyncGenerator[dict[str, Any] | ObjectT, None]:
    """Yields the object so far, as an unchecked dictionary, and lastly the valid one."""
    return ObjectGeneration(schema=schema, prompt=prompt, **arguments_for(options)).stream_object()


async def stream_list(
    element: type[ObjectT], prompt: str, **options: Unpack[Options]
) -> AsyncGenerator[Sequence[ObjectT], None]:
    """Yields the valid elements so far, each time that they change. The last yield is the whole list."""
    schema = create_model("List", elements=(list[element], ...))  # type: ignore[valid-type]
    last: Sequence[ObjectT] = []
    async with aclosing(stream_object(schema, prompt, **options)) as stream:
        async for value in stream:
            if isinstance(value, dict):
                if (elements := finished_elements(element, value.get("elements"))) != last:
                    yield (last := elements)
            elif (elements := vars(value)["elements"]) != last or not elements:
                yield elements


async def choose(choices: type[EnumT], prompt: str, **options: Unpack[Options]) -> EnumT:
    schema = create_model("Choice", choice=(choices, ...))
    return choices(vars(await generate_object(schema, prompt, **options))["choice"])
