import pytest

from chat.engine.core.model import CallSettings, ModelError, Request
from chat.engine.core.parts import Message, Text, ToolResult
from chat.testing import HttpError, ScriptedModel, Thinking, Turn

HI = Message("user", (Text("Hi"),))


async def first_part(model, message=HI, **settings):
    *_, reply = [event async for event in model.stream(Request("", [message], (), CallSettings(**settings)))]
    return reply.parts[0]


async def test_queued_turns_come_before_the_function_even_when_added_later():
    model = ScriptedModel("One", lambda prompt: f"You said {prompt.said[0]}")
    texts = [(await first_part(model)).text for _ in range(2)]
    model.add("Three")

    assert [*texts, (await first_part(model)).text] == ["One", "You said Hi", "Three"]


async def test_thinking_has_words_only_when_they_are_asked_for():
    model = ScriptedModel(lambda prompt: Turn(Thinking("Hm"), "Hello", pace=0.001))

    assert (await first_part(model)).text == ""
    assert (await first_part(model, show_reasoning=True)).text == "Hm"


@pytest.mark.parametrize(
    ("script", "message", "words"),
    [
        ([], HI, "no turn left"),
        ([lambda prompt: prompt.notes[0]], HI, "The script raised IndexError"),
        ([lambda prompt: None], HI, "A turn is made of"),
        (["Unused."], Message("user", (ToolResult("orphan", "3"),)), "without a `tool_use`"),
    ],
)
async def test_a_mistake_in_the_script_or_the_request_fails_and_is_recorded(script, message, words):
    model = ScriptedModel(*script)

    with pytest.raises(ModelError, match=words) as caught:
        await first_part(model, message)

    assert not caught.value.retryable
    assert words in model.rejections[0]
    model.reset()
    assert model.requests == model.rejections == []


def test_an_http_error_cannot_follow_content():
    with pytest.raises(ValueError, match="Use ErrorEvent"):
        Turn("Hel", HttpError())
