"""The calls and tokens of one interview, by its length and its pace, as the stand-in counts them."""

import json
import time
from itertools import pairwise
from statistics import median

from benchmarks.streaming import servers
from benchmarks.streaming.guests import colours, guest_in
from chat.testing import StandIn
from tests.support.interviewer import interviewer

LENGTHS = (10, 50, 200)
TOTALS = """SELECT count(*), sum(input_tokens), sum(cache_write_tokens), sum(cache_read_tokens),
    sum(output_tokens), round(sum(cost), 2) FROM chat_charge"""
# The usual limits would hand the longest over to guided mode part of the way through.
NO_LIMITS = {"JOURNEY_INTERVIEW_MODEL_CALLS": 0, "JOURNEY_INTERVIEW_TOKENS": 0, "JOURNEY_INTERVIEW_USD": 0}


async def bill(_, report):
    asked_at, extensions, waits = [], [], []

    def claude(prompt):
        asked_at.append(time.monotonic())
        return interviewer(prompt)

    with (
        StandIn(claude) as model,
        servers.journey(model.url, ANTHROPIC_API_KEY=model.api_key, **NO_LIMITS) as target,
    ):
        for pace, length in [(pace, length) for pace in ("model", "quick") for length in LENGTHS]:
            servers.publish(target, f"{pace}-{length}", colours(length), pace=pace)
            first = len(model.requests)
            async with guest_in(target.url, f"{pace}-{length}") as guest:
                while guest.card:
                    tapped = time.monotonic()
                    await guest.tap()
                    waits += [asked_at[-1] - tapped] if (pace, length) == ("model", LENGTHS[1]) else []
            [totals] = target.server.query(TOTALS)
            target.server.query("DELETE FROM chat_charge")
            extensions += [_extends(*pair) for pair in pairwise(model.requests[first:])]
            report(
                "Interview",
                f"{length} taps, {pace} pace: calls, in, written, read, out, $",
                ", ".join(f"{total or 0:,}" for total in totals),
            )
        assert not model.rejections, model.rejections
    report("Interview", "tap until the model's request, median", f"{1000 * median(waits):.0f} ms")
    report("Interview", "requests that extend the one before", f"{sum(extensions)} of {len(extensions)}")


def _extends(before, after):
    """Returns whether all but the later request's new messages is the earlier request."""
    return json.dumps(before) == json.dumps(
        {**after, "messages": after["messages"][: len(before["messages"])]}
    )
