"""The API in this process, with the test as the queue. `test_ai_sdk.py` has the real client and server."""

import asyncio
import json

import pytest
from django.test import Client

from chat.engine.access.visitors import Visitor
from chat.models import Conversation
from chat.web.api.tokens import create_token
from tests.engine.conftest import agent  # noqa: F401
from tests.support.talk import Talk, wait_until


def said(text, id="m1"):
    return {"id": id, "role": "user", "parts": [{"type": "text", "text": text}]}


def settled(stream, **fields):
    """The reply as a client sends it back, with these fields on its last call."""
    call = stream.of("tool-input-available")[-1]
    part = {"type": f"tool-{call['toolName']}", "toolCallId": call["toolCallId"], "input": {}, **fields}
    return {"id": stream.chunks[0]["messageId"], "role": "assistant", "parts": [part]}


def answered(stream, output):
    return settled(stream, state="output-available", output=output)


class Stream:
    """Read in the background, as it comes."""

    def __init__(self, response, loop, user):
        assert response.status_code == 200, response.text
        self.raw = ""
        conversation = Conversation.objects.get(pk=response["X-Conversation-Id"])
        self.talk = Talk(loop, Visitor(user), conversation)
        self._reading = asyncio.run_coroutine_threadsafe(self._read(response), loop)

    async def _read(self, response):
        async for data in response.streaming_content:
            self.raw += data.decode()

    @property
    def chunks(self):
        return [json.loads(line[6:]) for line in self.raw.split("\n\n") if line.startswith("data: {")]

    @property
    def types(self):
        return [chunk["type"] for chunk in self.chunks]

    @property
    def text(self):
        return "".join(chunk["delta"] for chunk in self.of("text-delta"))

    def of(self, kind):
        return [chunk for chunk in self.chunks if chunk["type"] == kind]

    def until(self, words):
        wait_until(lambda: words in self.text)

    def finish(self):
        self.talk.run()
        self._reading.result(15)
        assert self.raw.endswith("data: [DONE]\n\n") and self.types[-1] == "finish"
        assert self.types.count("start-step") == self.types.count("finish-step")
        assert not [chunk for chunk in self.chunks if None in chunk.values()]
        return self


class Api:
    def __init__(self, user, loop):
        self.user, self.loop = user, loop
        self.http = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {create_token(user)}"}
        )

    def get(self, path, **query):
        return self.http.get(path, query)

    def post(self, path, body=None):
        return self.http.post(path, body, content_type="application/json")

    def attempt(self, *messages, **body):
        return self.post(
            "/api/chat", {"id": "chat-1", "messages": messages, "trigger": "submit-message", **body}
        )

    def open(self, *messages, **body):
        return Stream(self.attempt(*messages, **body), self.loop, self.user)

    def chat(self, *messages, **body):
        return self.open(*messages, **body).finish()

    def resume(self):
        return Stream(self.get("/api/chat/chat-1/stream"), self.loop, self.user)


@pytest.fixture
def api(member, worker_loop):
    return Api(member, worker_loop)


@pytest.fixture
def api_as(worker_loop, transactional_db):
    return lambda person: Api(person.user, worker_loop)
