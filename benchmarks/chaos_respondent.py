"""A guest who answers what the live page asks, and notes each answer that a server acknowledges."""

import asyncio
import random
import uuid
from dataclasses import dataclass

import aiohttp

from benchmarks import chaos_form
from tests.support.client import Client, Response

DOUBLE_CLICKS = 0.05
PAUSE_SECONDS = 0.3


@dataclass
class Said:
    key: str
    value: object
    text: str
    call_id: str = ""  # For an answer given on its card.


class Astray(Exception):
    """The page does not show what the form's logic calls for."""


class Respondent:
    def __init__(self, number, urls, options, tally):
        self.number, self.urls, self.patience, self.tally = number, urls, options.patience, tally
        self.luck = random.Random(f"{options.seed} {number}")
        self.mode, self.plan = chaos_form.mode_of(number), chaos_form.plan(self.luck, number)
        self.path = self.tab = None
        self.trouble = "ran out of time"
        self.acknowledged, self.seen = [], set()
        self.has_finished = False

    async def take_interview(self):
        async with Client(self.urls[0]) as self.client:
            try:
                self.path = await self._insist(self.client.start_interview, self.mode)
                self.tab = await self._insist(self.client.load, self.path)
                await self._go_through_it()
            except TimeoutError:
                self.trouble = "waited in vain"
            except Astray as error:
                self.trouble = str(error)

    async def _go_through_it(self):
        connecting = asyncio.create_task(self.tab.connect())
        try:
            for key, value in self.plan.items():
                await self._answer(await self._be_asked(key), key, value)
            review = await self._be_asked("the review")
            fields = {field.attributes["name"]: field.attributes["value"] for field in review.all("input")}
            await self._submit(f"{self.path}confirm/", {"revision": fields["revision"]})
            await self._wait_for(lambda: self.tab.page.find("#finished"))
            self.has_finished = True
        finally:
            connecting.cancel()
            await self.tab.close()

    async def _be_asked(self, key):
        """The next card, or the review, once the page is at rest."""

        def shown():
            forms = self.tab.page.find("#messages").all("form")
            cards = [form for form in forms if "data-asks" in form.attributes]
            found = cards[0] if cards else self.tab.page.find("#review")
            return None if self.tab.is_working or not found or found.attributes["id"] in self.seen else found

        found = await self._wait_for(shown)
        self.seen.add(found.attributes["id"])
        if (asked := found.attributes.get("data-asks", "the review")) != key:
            raise Astray(f"was shown {asked} in place of {key}")
        return found

    async def _answer(self, card, key, value):
        text = ("No", "Yes")[value] if isinstance(value, bool) else str(value)
        said = Said(key, value, text, card.attributes["id"].removeprefix("card-"))
        hidden = [f.attributes for f in card.all("input") if f.attributes.get("type") == "hidden"]
        form = {field["name"]: field["value"] for field in hidden if field["name"] != "csrfmiddlewaretoken"}
        buttons = [button for button in card.all("button") if button.text == text]
        if buttons:
            tapped = buttons[0].attributes
            await self._submit(card.attributes["action"], {**form, tapped["name"]: tapped["value"]})
        elif self.luck.random() < 0.5:
            await self._submit(card.attributes["action"], {**form, "text": text})
        else:
            said.call_id = ""
            await self._submit(f"{self.path}messages/", {"text": text, "key": uuid.uuid4().hex})
        self.acknowledged.append(said)
        self.tally["acknowledged answers"] += 1

    async def _submit(self, path, form):
        """The same form, with the same key, until a server says that it has it."""

        async def post():
            response = await self.client.post(path, form)
            assert response.status in (200, 204), response

        await self._insist(post)
        if self.luck.random() < DOUBLE_CLICKS:
            self.tally["repeats of an acknowledged form"] += 1
            await self._insist(post)

    async def _insist(self, request, *arguments):
        async with asyncio.timeout(self.patience):
            while True:
                self.client.url = random.choice(self.urls)
                pause = PAUSE_SECONDS
                try:
                    return await request(*arguments)
                except aiohttp.ClientConnectorError:
                    pass
                except (aiohttp.ClientError, OSError):
                    self.tally["requests cut off and sent again"] += 1
                except AssertionError as error:
                    response: Response = error.args[0]
                    self.tally[f"responses with status {response.status}"] += 1
                    if response.status == 503:
                        pause = float(response.headers.get("Retry-After", pause))
                await asyncio.sleep(pause)

    async def _wait_for(self, condition):
        async with asyncio.timeout(self.patience):
            while not (result := condition()):
                frames = len(self.tab.frames)
                while len(self.tab.frames) == frames:
                    self.client.url = random.choice(
                        self.urls
                    )  # Where the socket goes if it has to reconnect.
                    await asyncio.sleep(0.05)
        return result
