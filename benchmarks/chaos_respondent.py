"""A guest who answers what the live page asks, and notes each answer that a server acknowledges."""

import asyncio
import json
import random
import uuid
from contextlib import suppress
from dataclasses import dataclass

import aiohttp

from tests.support.client import Client
from tests.support.server import ROOT

JOURNEY = json.loads((ROOT / "chat/interview/journeys/onboarding.json").read_text())
KEYS = {question["question"]: question["key"] for question in JOURNEY["questions"]}
DOUBLE_CLICKS = 0.05


@dataclass
class Said:
    key: str
    text: str
    call_id: str = ""  # For a tap.


class Respondent:
    def __init__(self, number, urls, options, tally):
        self.number, self.urls, self.patience, self.tally = number, urls, options.patience, tally
        self.luck = random.Random(f"{options.seed} {number}")
        self.path = self.tab = None
        self.acknowledged = []
        self.has_finished = False

    async def take_interview(self):
        async with Client(self.urls[0]) as self.client:
            with suppress(TimeoutError):
                self.path = await self._insist(self.client.start_interview)
                self.tab = await self._insist(self.client.load, self.path)
                await self._go_through_it()

    async def _go_through_it(self):
        connecting = asyncio.create_task(self.tab.connect())
        try:
            while not self.tab.page.find("#review"):
                await self._answer()
            review = self.tab.page.find("#review")
            fields = {field.attributes["name"]: field.attributes["value"] for field in review.all("input")}
            await self._submit(f"{self.path}confirm/", {"revision": fields["revision"]})
            await self._wait_for(lambda: self.tab.page.find("#finished"))
            self.has_finished = True
        finally:
            connecting.cancel()
            await self.tab.close()

    async def _answer(self):
        messages = self.tab.page.find("#messages")
        length = len(messages.children)
        card = next((form for form in messages.all("form") if form.find("legend")), None)
        if card is None:
            raise TimeoutError  # Nothing is being asked, and nothing is on its way.
        key, fields = KEYS[card.find("legend").text], [*card.all("button"), *card.all("input")]
        if labels := [f.attributes["value"] for f in fields if f.attributes.get("name") == "selected"]:
            said = Said(key, self.luck.choice(labels), card.attributes["id"].removeprefix("card-"))
            await self._submit(card.attributes["action"], {"selected": said.text})
        else:
            is_url = key.endswith("Url")
            said = Said(key, f"https://site{self.number}.example.com" if is_url else f"{key} {self.number}")
            await self._submit(f"{self.path}messages/", {"text": said.text, "key": uuid.uuid4().hex})
        self.acknowledged.append(said)
        self.tally["acknowledged answers"] += 1
        await self._wait_for(lambda: len(messages.children) > length and not self.tab.is_working)

    async def _submit(self, path, form):
        """The same form, with the same key, until a server says that it has it."""

        async def post():
            response = await self.client.post(path, form)
            assert response.status == 204, response.status

        await self._insist(post)
        if self.luck.random() < DOUBLE_CLICKS:
            self.tally["repeats of an acknowledged form"] += 1
            await self._insist(post)

    async def _insist(self, request, *arguments):
        async with asyncio.timeout(self.patience):
            while True:
                self.client.url = random.choice(self.urls)
                try:
                    return await request(*arguments)
                except aiohttp.ClientConnectorError:
                    pass
                except (aiohttp.ClientError, OSError):
                    self.tally["requests cut off and sent again"] += 1
                except AssertionError:
                    self.tally["error responses"] += 1
                await asyncio.sleep(0.3)

    async def _wait_for(self, condition):
        async with asyncio.timeout(self.patience):
            while not condition():
                frames = len(self.tab.frames)
                while len(self.tab.frames) == frames:
                    self.client.url = random.choice(
                        self.urls
                    )  # Where the socket goes if it has to reconnect.
                    await asyncio.sleep(0.05)
