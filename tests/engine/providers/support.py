import pytest

from chat.engine.core.model import CallSettings, ModelError, Request
from chat.engine.core.parts import Message, Text
from chat.engine.providers.registry import get_model
from tests.support.openai_stand_in import OpenAIStandIn

HI = Request("Be brief.", [Message("user", (Text("Hi"),))], settings=CallSettings(show_reasoning=True))


def model_for(api, name="test", **options):
    provider, url = ("openai", api.base_url) if isinstance(api, OpenAIStandIn) else ("anthropic", api.url)
    return get_model(f"{provider}:{name}", {provider: {"api_key": api.api_key, "base_url": url, **options}})


async def collect(model, request=HI):
    *deltas, reply = [event async for event in model.stream(request)]
    return deltas, reply


async def failure_of(awaitable):
    with pytest.raises(ModelError) as caught:
        await awaitable
    return caught.value
