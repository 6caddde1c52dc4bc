import asyncio
from typing import Any

import uvloop
from django.core.management.base import BaseCommand
from django.db import connections

from journey.server import process, stopping


class Command(BaseCommand):
    help = "Run a worker with no web server, beside `journey serve`. It needs REDIS_URL."
    requires_system_checks = []  # Run below, so that a mistake in a variable gets just one line.

    def handle(self, *args: Any, **options: Any) -> None:
        process.require_redis("`journey worker`")
        process.check_settings()
        self.check(databases=[])  # Django 6.1 would connect, and Postgres may not be up yet.
        with process.joined() as joined:
            connections.close_all()
            # Not asyncio.run, which at its end would wait without limit for a job that is stuck.
            uvloop.new_event_loop().run_until_complete(self.work(joined))

    async def work(self, joined: process.Process) -> None:
        told_to_stop = asyncio.Event()
        for number in stopping.signals():
            asyncio.get_running_loop().add_signal_handler(number, told_to_stop.set)
        job = asyncio.create_task(joined.run(with_worker=True))
        job.add_done_callback(lambda _: told_to_stop.set())
        self.stdout.write("Journey's worker is running")
        self.stdout.flush()
        await told_to_stop.wait()
        await stopping.wind_down([job])
        if job.done() and not job.cancelled():
            job.result()
