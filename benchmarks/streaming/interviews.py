"""A guest who taps through an interview of twenty cards, in each of the three ways that it can be led."""

import asyncio
import json
import re
import time
from itertools import pairwise
from statistics import median

from benchmarks.streaming import servers
from benchmarks.streaming.readers import DEFLATE
from chat.testing import StandIn
from tests.support.client import Client
from tests.support.interviewer import interviewer

CARDS, GUESTS = 20, 3
THINKING_SECONDS = 0.3
CARD = re.compile(r'<form id="card-[^>]*? action="([^"]+)"')


async def taps(_, report):
    requests = []

    def claude(prompt):
        requests.append(time.monotonic())
        return interviewer(prompt)

    with StandIn(claude) as model:
        with servers.journey(model.url, ANTHROPIC_API_KEY=model.api_key) as target:
            quick = await _interviews(target, "quick")
            led = await _interviews(target, "model")
        assert not model.rejections, model.rejections
        extensions = _extensions(model.requests)
    with servers.journey(None, ANTHROPIC_API_KEY=None) as target:
        guided = await _interviews(target, "model")

    def milliseconds(pairs):
        return f"{1000 * median(end - start for start, end in pairs):.0f} ms"

    report("Journey", "tap until the next card, guided, median", milliseconds(guided))
    report("Journey", "tap until the next card, quick pace, median", milliseconds(quick))
    until_request = [(tap, next(at for at in requests if at > tap)) for tap, _ in led]
    report("Journey", "tap until the model's request, median", milliseconds(until_request))
    report("Journey", "requests that extend the one before", f"{sum(extensions)} of {len(extensions)}")


async def _interviews(target, pace):
    """When each tap was sent, and when the next card came."""
    questions = [
        {"key": f"q{n}", "type": "choice", "question": f"Question {n}?", "options": ["Red", "Green", "Blue"]}
        for n in range(CARDS)
    ]
    file = target.server.folder / "journey.json"
    file.write_text(json.dumps({"slug": pace, "title": "Colours", "pace": pace, "questions": questions}))
    target.server.run("import_journey", file)
    return [pair for _ in range(GUESTS) for pair in await _interview(target.url, pace)]


async def _interview(url, slug):
    times = []
    async with Client(url) as client:
        page = (await client.get(await client.start_interview(slug))).text
        address, card = re.search(r'hx-ws:connect="([^"]+)', page)[1], CARD.search(page)[1]
        async with client.http.ws_connect(url + address, compress=DEFLATE) as socket:
            for _ in range(CARDS - 1):
                await asyncio.sleep(THINKING_SECONDS)
                tapped = time.monotonic()
                assert (await client.post(card, {"selected": "Green"})).status == 204
                while not (shown := CARD.search(await socket.receive_str(timeout=20))) or shown[1] == card:
                    pass
                times.append((tapped, time.monotonic()))
                card = shown[1]
    return times


def _extensions(bodies):
    """For each request after an interview's first, whether all but its new messages is the one before."""
    step = CARDS - 1
    return [
        json.dumps(before) == json.dumps({**after, "messages": after["messages"][: len(before["messages"])]})
        for start in range(0, len(bodies), step)
        for before, after in pairwise(bodies[start : start + step])
    ]
