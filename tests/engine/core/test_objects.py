import pytest
from pydantic import BaseModel, Field

from chat.engine.core.model import ModelError, Usage
from chat.engine.core.objects import ObjectError, ObjectGeneration
from chat.engine.core.retry import Backoff
from chat.testing import ErrorEvent, Hold, HttpError, ScriptedModel, Thinking, Turn


class City(BaseModel):
    name: str = Field(max_length=10)
    people: int = Field(gt=0)


OSLO = '{"name": "Oslo", "people": 7}'


def city(model):
    return ObjectGeneration(model, City, "A city", backoff=Backoff(first_delay=0))


async def test_an_object_is_validated_and_its_schema_sent_in_the_subset_that_the_api_takes():
    model = ScriptedModel(Turn(Thinking("hm"), OSLO))
    assert await city(model).object() == City(name="Oslo", people=7)
    assert model.rejections == []


async def test_an_invalid_object_is_repaired_once_and_both_tries_are_counted():
    model = ScriptedModel(
        Turn('{"name": "Oslo", "people": 0}', usage=Usage(5, 1)), Turn(OSLO, usage=Usage(7, 2))
    )
    generation = city(model)
    assert (await generation.object()).people == 7
    assert "people: Input should be greater than 0" in model.requests[1].notes[0]
    assert generation.usage == Usage(12, 3)


@pytest.mark.parametrize(
    ("turn", "kind", "tries"),
    [
        (Turn("Oslo, I think."), "invalid", 2),
        (Turn(), "invalid", 2),
        (Turn('{"name": "Os', stop="length"), "truncated", 2),
        (Turn("No.", stop="refusal"), "refused", 1),
    ],
)
async def test_no_valid_object_is_a_typed_error(turn, kind, tries):
    model = ScriptedModel(lambda prompt: turn)
    with pytest.raises(ObjectError) as caught:
        await city(model).object()
    assert (caught.value.kind, len(model.requests)) == (kind, tries)


async def test_a_passing_failure_is_retried_and_a_lasting_one_raised():
    assert (await city(ScriptedModel(Turn('{"na', ErrorEvent()), OSLO)).object()).name == "Oslo"
    with pytest.raises(ModelError):
        await city(ScriptedModel(HttpError(401))).object()


async def test_a_stream_yields_the_object_so_far_and_then_the_valid_one():
    hold = Hold()
    seen = []
    async for value in city(ScriptedModel(Turn('{"name": "Os', hold, 'lo", "people": 7}'))).stream_object():
        seen.append(value)
        if value == {"name": "Os"}:
            hold.release()
    assert {"name": "Os"} in seen and seen[-1] == City(name="Oslo", people=7)


async def test_leaving_a_stream_ends_the_request():
    model = ScriptedModel(Turn('{"name": "Os', Hold(), 'lo"}'))
    stream = city(model).stream_object()
    await anext(stream)
    await stream.aclose()
    assert model.hung_up
