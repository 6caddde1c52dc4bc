import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing

from chat.engine.core.model import Delta, ModelError, Reply, Request
from chat.engine.providers.anthropic.decoding import Decoder
from chat.engine.providers.anthropic.encoding import encode_request, file_ids_at
from chat.engine.providers.errors import from_response
from chat.testing.checker import check_request
from chat.testing.content import Json
from chat.testing.playback import Fault, Playback, error_response
from chat.testing.prompt import Prompt
from chat.testing.rejection import Rejected
from chat.testing.script import Script, Scripted
from chat.testing.turns import HttpError, Stall


class ScriptedModel(Scripted):
    """A model that plays a script in the test's process.

    It refuses what `StandIn` refuses, but needs neither a socket nor the SDK.
    """

    def __init__(self, *script: Script, id: str = "anthropic:scripted", prose_as_thinking: bool = False):
        super().__init__(*script, prose_as_thinking=prose_as_thinking)
        self.id = id
        self.requests: list[Prompt] = []

    def reset(self, *script: Script) -> None:
        self._begin(script)
        self.requests = []

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        decoder, prompt = Decoder(self.id, request.so_far), Prompt.from_request(request)
        self.requests.append(prompt)
        body = encode_request(request, self.id)
        try:
            async with aclosing(self._accept(body, prompt).play()) as events:
                async for event in events:
                    if not isinstance(event, dict):
                        raise _failure(event)
                    for delta in decoder.feed([json.dumps(event)]):
                        yield delta
        except ModelError as error:
            error.file_ids = file_ids_at(error.paths, body, request)
            raise
        except (asyncio.CancelledError, GeneratorExit):
            self.hung_up.set()
            raise
        assert decoder.reply
        yield decoder.reply

    def _accept(self, body: Json, prompt: Prompt) -> Playback:
        try:
            check_request(body)
            return self._answer(body, prompt)
        except Rejected as rejection:
            self.rejections.append(str(rejection))
            raise _failure(rejection.response) from rejection


def _failure(fault: Fault) -> ModelError:
    if isinstance(fault, HttpError):
        return from_response(fault.status, *error_response(fault))
    return ModelError("stall" if isinstance(fault, Stall) else "connection", f"Scripted: {fault!r}")
