import sys
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import connections

from chat.engine.core.model import Model
from chat.interview.definitions.bundled import load_bundled_journey
from journey.accounts import first_admin
from journey.postgres import database
from journey.server import address, process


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

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **options: Any) -> None:
        if no_worker:
            process.require_redis("`journey serve --no-worker`")
        model = process.check_settings()
        self.check()

        with address.listen(host, port) as listener, process.joined() as joined:
            with database.setup_lock():
                load_bundled_journey()
                admin_path = first_admin.issue_link()
            connections.close_all()

            # These build the middleware and install Twisted's reactor, which `--help` has no use for.
            from journey.asgi import application
            from journey.server.web import Job, WebServer

            url = address.url(host, listener.getsockname()[1])
            jobs: list[Job] = [
                partial(joined.run, with_worker=not no_worker),
                partial(self.announce, url, host, model, admin_path),
            ]
            server = WebServer(address.answer_to(host, application), listener, jobs)
            server.run()
        if server.failed:
            sys.exit(1)

    async def announce(self, url: str, host: str, model: Model | None, admin_path: str | None) -> None:
        lines = [f"Journey is running at {url}/"]
        if host in address.EVERY_INTERFACE:
            lines.append("Other machines can reach it too. List its domain names in JOURNEY_ALLOWED_HOSTS.")
        if model:
            lines.append(f"Model: {settings.JOURNEY_MODEL}")
        else:
            lines.append("Model: none, so interviews run in guided mode. For Claude, set ANTHROPIC_API_KEY.")
        lines.append(f"Data: {settings.JOURNEY_DATA_DIR}")
        if admin_path:
            link = (settings.JOURNEY_URL or url) + admin_path
            lines.append(f"Create the first admin (one use, {first_admin.LIFETIME_HOURS} hours): {link}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
