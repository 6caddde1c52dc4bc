"""Conversations held at the moment when a fault should strike."""

import json
import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass

from chat.engine.core.parts import Text
from chat.testing import Hold, StandIn, ToolUse, Turn
from tests.processes.agent import Errand
from tests.support.client import Client, Tab, add_user, until

HALF, WHOLE = "One two", "One two three four."


class Model(StandIn):
    """Each conversation has turns of its own, found by its first message."""

    def __init__(self):
        super().__init__(self._play)
        self.turns = {}

    @property
    def env(self):
        return {
            "DJANGO_SETTINGS_MODULE": "tests.processes.settings",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": self.api_key,
            "JOURNEY_STALL_SECONDS": 300,  # A reply is held for longer than the outage.
            "JOURNEY_STARTS_PER_HOUR": 0,
            "JOURNEY_SECRET_KEY": "the same for every process of a site under test, and long enough",
        }

    def _play(self, prompt):
        first = next(part.text for part in prompt.messages[0].parts if isinstance(part, Text))
        return self.turns[first].pop(0)


class Pause(Hold):
    """A hold that also tells whether its own client hung up."""

    is_abandoned = False

    async def keep(self):
        try:
            await super().keep()
        except BaseException:
            self.is_abandoned = True
            raise


@dataclass
class Scene:
    client: Client
    path: str
    tab: Tab
    turns: list  # Those yet to be played.
    pause: Pause | None = None
    errand: Errand | None = None

    @property
    def id(self):
        return self.path.split("/")[2]

    def runs(self, server):
        """The attempts and the ending of each."""
        return server.query("SELECT attempt, ending FROM chat_run WHERE conversation_id = %s", self.id)

    def outcomes(self, server):
        rows = server.query("SELECT cause, output FROM chat_toolcall WHERE conversation_id = %s", self.id)
        return [cause or json.loads(output) for cause, output in rows]

    async def ends_with(self, *replies, **patience):
        """Both on the page that was open all along, and on one loaded now."""
        await self.tab.shows(*replies, **patience)
        assert (await self.client.load(self.path)).replies == list(replies)


@asynccontextmanager
async def signed_in(server):
    async with Client(server.url) as client:
        await client.sign_in(add_user(server, uuid.uuid4().hex))
        yield client


async def begin(client, model, *turns):
    path = await client.start_chat("courier")
    scene = Scene(client, path, await client.open(path), list(turns))
    model.turns[scene.id] = scene.turns
    await client.send(path, scene.id)
    return scene


async def mid_reply(client, model, *again):
    """The page shows `HALF`. If the model is asked again, it plays `again`, or else says `WHOLE`."""
    pause = Pause()
    scene = await begin(client, model, Turn(HALF, pause, WHOLE.removeprefix(HALF)), *(again or [WHOLE]))
    scene.pause = pause
    await scene.tab.shows(HALF, working=True)
    return scene


async def mid_tool(client, model, name, folder):
    errand = Errand(folder / uuid.uuid4().hex)
    scene = await begin(client, model, ToolUse(name, {"errand": str(errand.path)}), WHOLE)
    scene.errand = errand
    await until(lambda: errand.starts, "the tool to start")
    return scene


async def health(client):
    response = await client.get("/healthz")
    return response.status, json.loads(response.text)
