"""Measures `journey serve` beside the Vercel AI SDK, Chainlit and a bare relay, against one loopback mock.

    bin/setup test postgres && .venv/bin/python -m benchmarks.streaming [PART ...]

It takes half an hour, and needs Linux and a quiet machine. The peers install in the user's cache.
"""

import argparse
import sys
from contextlib import redirect_stdout

import uvloop

from benchmarks.streaming import bill, comparison, feel, growth, loading, rush, taps
from benchmarks.streaming.processes import listening

PARTS = {
    "peers": comparison.compare,
    "taps": taps.taps,
    "rush": rush.rush,
    "bill": bill.bill,
    "feel": feel.feel,
    "replies": growth.long_replies,
    "conversations": growth.long_conversations,
    "idle": growth.idle_sockets,
    "loading": loading.loading,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"Some of: {', '.join(PARTS)}. Default: all."
    )
    parts = parser.parse_args().parts or PARTS
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part named {unknown[0]!r}")

    def report(server, measure, figure):
        print(f"{server:18}{measure:64}{figure}", file=sys.__stdout__, flush=True)

    mock = listening(sys.executable, "-m", "benchmarks.streaming.mock", "{port}")
    with mock as (_, mock_url), redirect_stdout(sys.stderr):  # The servers' logs.
        for part in parts:
            uvloop.run(PARTS[part](mock_url, report))


main()
