"""Invites 1,000 people through a real SMTP server, and kills the worker with a mail in flight.

    .venv/bin/python -m benchmarks.invitations

It starts its own Postgres, Journey and SMTP server, all on loopback. It exits with 1 if a mail is missing, is
repeated other than the one in flight, or reminds somebody that it should not.
"""

import argparse
import asyncio
import json
import re
import secrets
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from aiosmtpd.controller import Controller

from journey.postgres.cluster import Cluster
from tests.support.client import Client
from tests.support.receivers import Mailbox
from tests.support.server import Server, wait_for

JOURNEY = {"slug": "visit", "title": "Your visit", "questions": [{"key": "town", "question": "Your town?"}]}
PATIENCE_SECONDS = 600
DEEDS = ("finishes", "starts", "erases", "unsubscribes")


class KillingMailbox(Mailbox):
    """Kills the server once it has taken mail number `fatal`, and before it has said so."""

    server, fatal = None, 0

    async def handle_DATA(self, *arguments):
        reply = await super().handle_DATA(*arguments)
        if len(self.received) == self.fatal:
            self.server.process.kill()
        return reply


async def act(url, deed, message):
    link = urlsplit(re.search(r"http\S+/for/\S+", message.get_body(["plain"]).get_content())[0]).path
    async with Client(url) as person:
        await person.get(link)
        if deed == "unsubscribes":
            stop = urlsplit(message["List-Unsubscribe"].strip(" <>")).path
            await person.request("POST", stop, data={"List-Unsubscribe": "One-Click"})
            return
        path = await person._redirected(link)
        if deed == "finishes":
            await person.post(f"{path}answers/town/", {"text": "Oslo"})
            await person.post(f"{path}confirm/", {"revision": "1"})
        elif deed == "erases":
            await person.post(f"{path}erase/")


def start_everything(stack, rate):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="journey-invitations-")))
    cluster = Cluster(folder)
    stack.enter_context(cluster.running())
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    mailbox = KillingMailbox()
    smtp = Controller(mailbox, hostname="127.0.0.1", port=port, server_hostname="localhost")
    smtp.start()
    stack.callback(smtp.stop)
    env = {
        "PYTHON_DOTENV_DISABLED": 1,
        "DATABASE_URL": "postgresql://?" + urlencode(cluster.connection_parameters),
        "JOURNEY_SMTP_URL": f"smtp://127.0.0.1:{port}",
        "JOURNEY_INVITATIONS_PER_MINUTE": rate,
        "JOURNEY_SECRET_KEY": secrets.token_hex(32),
        **dict.fromkeys(["ANTHROPIC_API_KEY", "JOURNEY_MODEL", "JOURNEY_URL", "REDIS_URL"]),
    }
    server = mailbox.server = stack.enter_context(Server(**env)).start()
    server.env["JOURNEY_URL"] = server.url
    return server, mailbox


def wait_until_sent(server, mails):
    waiting = "SELECT count(*) FROM interview_invitee WHERE mails_sent < %s AND due_at IS NOT NULL"
    wait_for(lambda: time.sleep(0.5) or not server.query(waiting, mails)[0][0], "the mail", PATIENCE_SECONDS)


def run(stack, options):
    """Returns the figures, and the faults."""
    server, mailbox = start_everything(stack, options.rate)
    addresses = [f"person{number}@example.org" for number in range(options.people)]
    (server.folder / "visit.json").write_text(json.dumps(JOURNEY))
    (server.folder / "people.csv").write_text("\n".join(["email", *addresses]))
    server.run("import_journey", "visit.json")
    mailbox.fatal = options.people // 2
    server.run("invite", "visit", "people.csv", "--remind", "3")
    began = time.monotonic()
    wait_for(lambda: server.process.poll() is not None, "the kill", PATIENCE_SECONDS)
    rate = mailbox.fatal / (time.monotonic() - began) * 60
    in_flight = mailbox.addresses[-1]
    server.start().run("invite", "visit", "people.csv", "--remind", "3")
    wait_until_sent(server, 1)
    invitations, mailbox.received, mailbox.fatal = mailbox.received, [], 0
    counts = Counter(address for [address], _message in invitations)
    ids = {(address, str(message["Message-ID"])) for [address], message in invitations}

    by_address = {address: message for [address], message in invitations}
    deeds = {address: DEEDS[number % len(DEEDS)] for number, address in enumerate(addresses[::5])}
    for address, deed in deeds.items():
        asyncio.run(act(server.url, deed, by_address[address]))
    server.query("UPDATE interview_invitee SET due_at = now() WHERE due_at IS NOT NULL")
    wait_until_sent(server, 2)
    unfinished = Counter(address for address in addresses if deeds.get(address, "starts") == "starts")
    reminded = Counter(mailbox.addresses)
    figures = {
        "invited": len(counts),
        "repeats": counts.total() - len(counts),
        "a minute, until the kill": round(rate),
        **Counter(deeds.values()),
        "reminded": reminded.total(),
    }
    faults = {
        "never invited": len(set(addresses) - counts.keys()),
        "repeats of a mail that was not in flight": (counts - Counter([*addresses, in_flight])).total(),
        "repeats with another Message-ID": len(ids) - len(counts),
        "not reminded": (unfinished - reminded).total(),
        "reminded wrongly": (reminded - unfinished).total(),
        "tracebacks": server.output.count("Traceback"),
    }
    return figures, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--rate", type=int, default=1200, help="Mails a minute.")
    options = parser.parse_args()
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        figures, faults = run(stack, options)
    for name, number in (figures | faults).items():
        print(f"{number:>6,} {name}")
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
