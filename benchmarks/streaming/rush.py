"""A mailing: a thousand people open a link within five seconds, and each fills in a short journey."""

import asyncio
import time
from collections import Counter
from statistics import median

from aiohttp import ClientError

from benchmarks.streaming import servers
from benchmarks.streaming.guests import PatientClient, colours, guest_in
from benchmarks.streaming.processes import cpu_seconds

PEOPLE, WITHIN_SECONDS, QUESTIONS = 1000, 5, 3
LONGEST_SECONDS = 600


async def rush(_, report):
    rates = {}
    for name, arguments, commit in [
        ("Interview", (), None),
        ("Two workers", ("--workers", 2), None),
        (servers.FIRST_RELEASE, (), servers.FIRST_RELEASE),
    ]:
        with servers.journey(None, *arguments, commit=commit) as target:
            servers.publish(target, "mailing", colours(QUESTIONS))
            rates[name] = await _measure(target, lambda *line, name=name: report(name, *line))
    report(
        "Interview",
        "people a second, against the first release",
        f"{rates['Interview'] / rates[servers.FIRST_RELEASE]:.1f}",
    )
    report("Two workers", "people a second, against one", f"{rates['Two workers'] / rates['Interview']:.2f}")


async def _measure(target, report):
    PatientClient.told_to_wait = 0
    outcomes, until_card, until_done = Counter(), [], []

    async def person(number):
        await asyncio.sleep(WITHIN_SECONDS * number / PEOPLE)
        opened = time.monotonic()
        try:
            async with asyncio.timeout(LONGEST_SECONDS), guest_in(target.url, "mailing") as guest:
                started = time.monotonic()
                await guest.finish()
        except (AssertionError, ClientError, TimeoutError, TypeError) as error:  # They give up.
            outcomes[getattr(error.args and error.args[0], "status", None) or type(error).__name__] += 1
        else:
            outcomes["finished"] += 1
            until_card.append(started - opened)
            until_done.append((time.monotonic() - started, time.monotonic() - began))

    pids = [target.pids[0], target.helpers["Postgres"]]
    began, before, own_before = time.monotonic(), [*map(cpu_seconds, pids)], time.process_time()
    await asyncio.gather(*map(person, range(PEOPLE)))
    seconds = max(at for _, at in until_done)
    used = [cpu_seconds(pid) - start for pid, start in zip(pids, before, strict=True)]
    [(stored,)] = target.server.query("SELECT count(*) FROM interview_interview WHERE status = 'completed'")
    report("outcomes", f"{dict(outcomes)}, {stored} stored, {PatientClient.told_to_wait} told to wait")
    report("people a second", f"{len(until_done) / seconds:.1f}")
    report("until the first card: median, longest", f"{median(until_card):.1f} s, {max(until_card):.1f} s")
    report("from it to the end, median", f"{median(took for took, _ in until_done):.1f} s")
    cores = ", ".join(f"{cpu / seconds:.2f}" for cpu in [*used, time.process_time() - own_before])
    report("cores in use: Journey, Postgres, the people", cores)
    return len(until_done) / seconds
