"""Journey beside its peers, one at a time, while the others wait."""

from contextlib import ExitStack
from functools import partial
from statistics import median, quantiles

from benchmarks.streaming import servers
from benchmarks.streaming.rounds import play

SERVERS = {
    "Interview": servers.journey_interviewing,
    "Assistant": servers.journey,
    "Assistant, split": partial(servers.journey, split=True),
    "Vercel AI SDK": servers.vercel,
    "Chainlit": servers.chainlit,
    "Bare relay": servers.bare_relay,
}
PEERS = ["Vercel AI SDK", "Chainlit"]
FEW, MANY, REPEATS = 20, 200, 3


async def compare(mock_url, report):
    with ExitStack() as stack:
        targets = {name: stack.enter_context(start(mock_url)) for name, start in SERVERS.items()}
        for target in targets.values():
            await play(target, mock_url, 50, gap=2)  # Enough for V8 to compile the hot paths.
        # They take turns, because a shared machine's speed drifts by more than they differ.
        turns = [
            {name: await play(target, mock_url, FEW) for name, target in targets.items()}
            for _ in range(REPEATS)
        ]
        for name in ("Interview", "Assistant", "Assistant, split"):
            for peer in PEERS:
                ratios = sorted(turn[name].cpu / turn[peer].cpu for turn in turns)
                report(
                    name, f"CPU against {peer}", f"{median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
                )
        for name, target in targets.items():
            await measure(target, mock_url, [turn[name] for turn in turns], partial(report, name))


async def measure(target, mock_url, rounds, report):
    alone = await play(target, mock_url, 30, length=5, spread=12)
    report("first token, median", f"{1000 * median(lags[0] for lags in alone.lags):.1f} ms")
    report("send until the model's request, median", f"{1000 * median(alone.request_delays):.1f} ms")

    rounds = sorted(rounds, key=lambda r: r.cpu)
    few = rounds[REPEATS // 2]
    spread = f"{rounds[0].microseconds_a_delta():.0f} to {rounds[-1].microseconds_a_delta():.0f}"
    report(f"{FEW} at once: CPU a delta", f"{few.microseconds_a_delta():.0f} µs ({spread})")
    for helper, seconds in few.helpers_cpu.items():
        report(f"{FEW} at once: {helper}'s CPU a delta", f"{few.microseconds_a_delta(seconds):.0f} µs")
    report(f"{FEW} at once: intact", f"{sum(r.intact for r in rounds)} of {FEW * REPEATS}")
    report(f"{FEW} at once: lag", _lag(few))
    report("bytes for a reply", f"{few.wire_bytes / 1000:.1f} kB")

    many = await play(target, mock_url, MANY, together=True)
    report(f"{MANY} at once: intact", f"{many.intact} of {MANY}")
    report(f"{MANY} at once: lag", _lag(many))
    report(f"{MANY} at once: memory", f"{many.memory / 1e6:.0f} MB")


def _lag(measured):
    percentiles = quantiles([lag for lags in measured.lags for lag in lags], n=100)
    return f"median {1000 * percentiles[49]:.0f} ms, p99 {1000 * percentiles[98]:.0f} ms"
