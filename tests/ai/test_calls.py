import asyncio
from enum import Enum

import pytest
from django.contrib.auth.models import Group

from chat import ai
from chat.agents import Ending, ToolError, ask_user, in_database, step_count, tool, web_search
from chat.models import Account
from chat.testing import ErrorEvent, Hold, HttpError, Thinking, ToolUse, Turn
from tests.engine.core.agents import ADD, add
from tests.engine.core.test_objects import OSLO, City


class Mood(Enum):
    GLAD = "glad"
    SAD = "sad"


async def test_text_comes_with_its_calls_and_usage_and_counts_against_the_caps(model, member):
    model.add(Turn("Adding.", ADD), "Three.")

    result = await ai.generate_text(
        "1 + 2?", instructions="Be exact.", tools=[add], user=member, effort="low"
    )

    assert (result.text, result.ending, [call.output for call in result.calls]) == (
        "Three.",
        Ending.DONE,
        [3],
    )
    assert (model.requests[0].instructions, model.requests[0].settings.effort) == ("Be exact.", "low")
    assert (await in_database(Account.objects.get, scope="user")).tokens == result.usage.total > 0


@pytest.mark.parametrize(
    ("options", "ending"),
    [({"stop_when": [step_count(2)]}, Ending.DONE), ({"max_steps": 2}, Ending.STEP_LIMIT)],
)
async def test_a_model_that_would_call_for_ever_is_stopped(model, options, ending):
    model.add(lambda prompt: ADD)

    result = await ai.generate_text("Add", tools=[add], **options)

    assert (result.ending, len(model.requests)) == (ending, 2)


async def test_a_call_is_forced_only_on_the_first_step(model):
    model.add(ADD, "Three.")

    await ai.generate_text("Add", tools=[add], tool_choice="add")

    assert [request.settings.tool_choice for request in model.requests] == ["add", "auto"]


async def test_a_database_tool_can_use_the_orm_and_is_undone_when_it_raises(model):
    @tool(effects="database")
    def add_group(context, name: str) -> str:
        """Adds a group."""
        Group.objects.create(name=name)
        if name == context:
            raise ToolError("Not that one.")
        return "Added."

    model.add(Turn(*(ToolUse("add_group", {"name": name}) for name in ["good", "bad"])), "Done.")

    await ai.generate_text("Add", tools=[add_group], context="bad")

    assert await in_database(list, Group.objects.values_list("name", flat=True)) == ["good"]


async def test_a_stream_has_the_text_of_every_step_and_no_thinking(model):
    model.add(HttpError(529), Turn(Thinking("Hm"), "Adding.", ADD), "It is three.")

    pieces = [piece async for piece in ai.stream_text("1 + 2?", tools=[add])]

    assert "".join(pieces) == "Adding.\n\nIt is three." and len(pieces) > 2


async def test_a_stream_that_breaks_off_raises_rather_than_repeat_itself(model):
    model.add(Turn("Hel", ErrorEvent()), "Hello")
    pieces = []

    with pytest.raises(ai.ModelError):
        async for piece in ai.stream_text("Hi"):
            pieces.append(piece)

    assert pieces == ["Hel"]


@pytest.mark.parametrize("retries", [0, 3])
async def test_retries_are_counted(model, retries):
    model.add(lambda prompt: HttpError(529))

    with pytest.raises(ai.ModelError):
        await ai.generate_text("Hi", retries=retries)

    assert len(model.requests) == retries + 1


async def test_a_timeout_ends_the_call(model):
    model.add(Turn("So", Hold()))

    with pytest.raises(TimeoutError):
        await ai.generate_text("Hi", timeout=0.3)


async def test_cancelling_hangs_up_and_frees_what_was_reserved(model):
    model.add(Turn("So", hold := Hold()))
    call = asyncio.create_task(ai.generate_text("Hi"))
    await hold.reached

    call.cancel()

    await asyncio.wait([call])
    assert model.hung_up and (await in_database(Account.objects.get)).reserved_tokens == 0


async def test_an_object_can_follow_tool_calls(model):
    model.add(ADD, OSLO)

    assert await ai.generate_object(City, "A city", tools=[add]) == City(name="Oslo", people=7)


async def test_a_list_arrives_element_by_element_and_never_with_half_of_one(model):
    model.add(Turn(f'{{"elements": [{OSLO}, {{"people": 2, "name": "Ro', hold := Hold(), 'me"}]}'))
    seen = []

    async for cities in ai.stream_list(City, "Cities"):
        seen.append([city.name for city in cities])
        hold.release()

    assert seen == [["Oslo"], ["Oslo", "Rome"]]


async def test_an_empty_list_is_yielded_too(model):
    model.add('{"elements": []}')

    assert [cities async for cities in ai.stream_list(City, "None")] == [[]]


async def test_a_choice_is_one_of_the_enum(model):
    model.add('{"choice": "cross"}', '{"choice": "sad"}')

    assert await ai.choose(Mood, "Rain again") is Mood.SAD


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"warmth": 1}, "warmth"),
        ({"tools": [ask_user]}, "needs a person"),
        ({"tools": [web_search]}, "hosted"),
        ({"tool_choice": "add"}, "tool_choice"),
    ],
)
async def test_a_mistake_in_the_options_is_named(model, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        await ai.generate_text("Hi", **options)


async def test_with_no_key_the_error_names_the_model():
    with pytest.raises(ai.ModelError, match="anthropic:claude-sonnet-5-6 has no key"):
        await ai.generate_text("Hi")
