import asyncio
import socket
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import connection

from chat.engine.core.model import Model
from chat.engine.supervision import alongside
from chat.interview.definitions.bundled import load_bundled_journey
from journey.accounts import first_admin
from journey.errors import SetupError
from journey.postgres import database
from journey.server import address, process
from journey.server.workers import connections, private_redis
from journey.server.workers.child import Child
from journey.server.workers.handover import Inlet
from journey.server.workers.parent import MAX_WORKERS, Parent


class Command(BaseCommand):
    help = "Start Postgres if it is ours, migrate, and run the web server and the worker."
    requires_system_checks = []  # Run below, so that a mistake in a variable gets just one line.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="Default: %(default)s, this machine only.")
        parser.add_argument(
            "--port", default=8000, type=int, help="Default: %(default)s. 0 picks a free one."
        )
        parser.add_argument(
            "--no-worker", action="store_true", help="Leave runs to `journey worker`. It needs REDIS_URL."
        )
        parser.add_argument(
            "--workers",
            default=1,
            type=int,
            metavar="N",
            help=f"How many processes serve the port, up to {MAX_WORKERS}. Default: %(default)s.",
        )

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, workers: int, **options: Any) -> None:
        self.host, self.with_worker = host, not no_worker
        if child := Child.of_this_process():
            with process.joined_as(child) as joined:
                self.serve(Inlet(child.channel), joined)
            return

        if not 1 <= workers <= MAX_WORKERS:
            raise SetupError(f"--workers must be between 1 and {MAX_WORKERS}, not {workers}.")
        if no_worker:
            process.require_redis("`journey serve --no-worker`")
        model = process.check_settings()
        self.check(databases=[])  # Django 6.1 would connect, and Postgres may not be up yet.

        with address.listen(host, port) as listener:
            announce = partial(self.announce, address.url(host, listener.getsockname()[1]), model, workers)
            if workers > 1:
                self.supervise(listener, workers, announce)
            else:
                with process.joined() as joined:
                    self.serve(listener, joined, partial(announce, load_first_data()))

    def serve(
        self,
        listener: socket.socket | Inlet,
        joined: process.Process,
        announce: Callable[[], None] = lambda: None,
    ) -> None:
        # These build the middleware and install Twisted's reactor, which `--help` has no use for.
        from journey.asgi import application
        from journey.server.web import WebServer

        async def work() -> None:
            announce()
            await joined.run(with_worker=self.with_worker)

        server = WebServer(address.answer_to(self.host, application), listener, [work])
        server.run()
        if server.failed:
            sys.exit(1)

    def supervise(self, listener: socket.socket, count: int, announce: Callable[[str | None], None]) -> None:
        """Does once what all the processes need, and then runs them as its children."""
        redis_program = None if settings.JOURNEY_REDIS_URL else private_redis.find()

        async def run(joined: process.Process, admin_path: str | None) -> None:
            redis = (
                private_redis.running(redis_program, settings.JOURNEY_DATA_DIR, joined.deployment)
                if redis_program
                else nullcontext(str(settings.JOURNEY_REDIS_URL))
            )
            async with redis as redis_url, alongside(joined.keep_lock()):
                await Parent(
                    listener, count, joined.deployment, redis_url, partial(announce, admin_path)
                ).run()

        # With no REDIS_URL the lock is exclusive, since no other process can reach the private Redis.
        with process.joined(
            room_for=connections.needed(count, with_worker=self.with_worker),
            check=partial(connections.check_room, count, with_worker=self.with_worker),
        ) as joined:
            admin_path = load_first_data()
            database.disconnect()
            # Not asyncio.run, which drops the signal handlers: a second Ctrl-C would leave Postgres up.
            asyncio.new_event_loop().run_until_complete(run(joined, admin_path))

    def announce(self, url: str, model: Model | None, workers: int, admin_path: str | None) -> None:
        lines = [f"Journey is running at {url}/"]
        if self.host in address.EVERY_INTERFACE:
            lines.append("Other machines can reach it too. List its domain names in JOURNEY_ALLOWED_HOSTS.")
        if model:
            lines.append(f"Model: {settings.JOURNEY_MODEL}")
        else:
            lines.append("Model: none, so interviews run in guided mode. For Claude, set ANTHROPIC_API_KEY.")
        if workers > 1:
            lines.append(f"Processes: {workers}")
        lines.append(f"Data: {settings.JOURNEY_DATA_DIR}")
        if admin_path:
            link = (settings.JOURNEY_URL or url) + admin_path
            lines.append(f"Create the first admin (one use, {first_admin.LIFETIME_HOURS} hours): {link}")
        else:
            lines.append(f"Open the workspace: {settings.JOURNEY_URL or url}/manage/")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()


def load_first_data() -> str | None:
    """Loads the bundled journey, and returns the path of the link for the first admin, if there is none."""
    with database.setup_lock():
        load_bundled_journey()
        admin_path = first_admin.issue_link()
    connection.close()
    return admin_path
