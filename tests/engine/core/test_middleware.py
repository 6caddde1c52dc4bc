from dataclasses import replace

import pytest

from chat.engine.core.generation import Generation
from chat.engine.core.middleware import Fallback, Middleware
from chat.engine.core.model import ModelError, Reply
from chat.engine.core.parts import Text
from chat.testing import HttpError, ScriptedModel


class Canned(Middleware):
    async def on_request(self, request):
        return Reply((Text("We are closed."),))


class Shouting(Middleware):
    async def on_reply(self, reply):
        return replace(reply, parts=(Text(reply.parts[0].text.upper()),))


async def test_an_answer_in_the_models_place_is_streamed_like_any_other():
    model = ScriptedModel()

    assert [piece async for piece in Generation(Canned(model), "Hi").stream()] == ["We are closed."]
    assert model.requests == []


async def test_a_reply_can_be_changed_before_it_is_kept():
    assert (await Generation(Shouting(ScriptedModel("Hello")), "Hi").result()).text == "HELLO"


async def test_a_fallback_is_left_alone_while_the_model_works_and_its_own_failure_is_raised():
    other = ScriptedModel(HttpError(402))
    model = Fallback(ScriptedModel("Hello", HttpError(401)), other)

    assert ((await Generation(model, "Hi").result()).text, other.requests) == ("Hello", [])
    with pytest.raises(ModelError, match="402"):
        await Generation(model, "Hi").result()
