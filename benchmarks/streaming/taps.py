"""What one tap in guided mode costs, until the next card: beside a plain form, and on long forms."""

import json
import time
from collections import Counter
from contextlib import AsyncExitStack
from statistics import median

from benchmarks.streaming import servers
from benchmarks.streaming.guests import colours, guest_in
from benchmarks.streaming.processes import cpu_seconds
from tests.support.client import Client

LENGTHS = (10, 200, 1000)
TURNS, TAPS_A_TURN = 10, 99  # Which makes one pass through the longest form.


async def taps(_, report):
    await _measure(report, "Interview", LENGTHS)
    await _measure(report, servers.FIRST_RELEASE, LENGTHS[:2], commit=servers.FIRST_RELEASE, turns=2)


async def _measure(report, name, lengths, commit=None, turns=TURNS):
    with servers.journey(None, commit=commit, with_plain_form=True) as target:
        target.server.query("CREATE TABLE plain_response (id bigserial PRIMARY KEY, colour text)")
        async with AsyncExitStack() as stack:
            client = await stack.enter_async_context(Client(target.url))
            for length in lengths:
                servers.publish(target, f"form-{length}", colours(length))
            report(name, "queries for a tap", await _queries(target, client))
            work = ["plain", *lengths]
            tappers = {length: _Tapper(stack, target.url, length) for length in lengths}
            own, postgres, waits = Counter(), Counter(), {kind: [] for kind in work}
            # They take turns, because a shared machine's speed drifts by more than they differ.
            for _ in range(turns):
                for kind in work:
                    acts = (
                        [_plain_post(client)] * TAPS_A_TURN
                        if kind == "plain"
                        else await tappers[kind].next_taps()
                    )
                    own[kind] -= cpu_seconds(target.pids[0])
                    postgres[kind] -= cpu_seconds(target.helpers["Postgres"])
                    waits[kind] += [await _timed(act) for act in acts]
                    own[kind] += cpu_seconds(target.pids[0])
                    postgres[kind] += cpu_seconds(target.helpers["Postgres"])
    for kind in work:
        each = [f"{1000 * cpu[kind] / len(waits[kind]):.1f} ms" for cpu in (own, postgres)]
        what = "a plain form's POST" if kind == "plain" else f"a tap at {kind} questions"
        report(
            name,
            f"{what}: CPU, Postgres's, median wait",
            f"{', '.join(each)}, {1000 * median(waits[kind]):.1f} ms",
        )
    report(name, "CPU of a tap against the plain form", f"{own[lengths[0]] / own['plain']:.2f}")
    for length in lengths[1:]:
        report(
            name,
            f"CPU of a tap at {length} questions against {lengths[0]}",
            f"{own[length] / own[lengths[0]]:.2f}",
        )


def _plain_post(client):
    async def post():
        assert (await client.post("/plain/", {"colour": "Green"}, htmx=False)).status == 200

    return post


class _Tapper:
    """Starts interviews only as they are needed, since a guest who is not reading answers no pings."""

    def __init__(self, stack, url, length):
        self.stack, self.url, self.length, self.left = stack, url, length, []

    async def next_taps(self):
        while len(self.left) < TAPS_A_TURN:
            guest = await self.stack.enter_async_context(guest_in(self.url, f"form-{self.length}"))
            self.left += [guest.tap] * (self.length - 1)  # The last card leads to the review.
        taps, self.left = self.left[:TAPS_A_TURN], self.left[TAPS_A_TURN:]
        return taps


async def _queries(target, client):
    """Returns the median count. The process's own polls come between taps only now and then."""
    await client.get("/accounts/login/")  # For the plain form's CSRF token.
    counts = []
    async with guest_in(target.url, f"form-{LENGTHS[0]}") as guest:
        for _ in range(LENGTHS[0] - 1):
            await client.get("/queries/")
            await guest.tap()
            counts.append(len(json.loads((await client.get("/queries/")).text)))
    return median(counts)


async def _timed(act):
    began = time.monotonic()
    await act()
    return time.monotonic() - began
