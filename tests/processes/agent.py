import os
import signal
import time
from pathlib import Path

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from chat.engine.agents.agent import Agent, Context
from chat.engine.core.tools import tool


class QuickHasher(PBKDF2PasswordHasher):
    iterations = 1


class Errand:
    """A file with a line for each time that a tool has started."""

    def __init__(self, path):
        self.path = Path(path)

    @property
    def starts(self):
        return len(self.path.read_text().splitlines()) if self.path.exists() else 0

    def begin(self):
        with self.path.open("a") as file:
            file.write("started\n")

    def run(self):
        self.begin()
        deadline = time.monotonic() + 60
        while not self.path.with_suffix(".released").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return "done"

    def release(self):
        self.path.with_suffix(".released").touch()


@tool(effects="once")
def deliver(errand: str) -> str:
    """Not safe to repeat."""
    return Errand(errand).run()


@tool(effects="repeatable")
def look_up(errand: str) -> str:
    """Safe to repeat."""
    return Errand(errand).run()


@tool(effects="database")
def stamp(context: Context, errand: str) -> str:
    """Adds to the title. The first time, its process freezes with the transaction open."""
    context.conversation.title += "!"
    context.conversation.save()
    Errand(errand).begin()
    if Errand(errand).starts == 1:
        os.kill(os.getpid(), signal.SIGSTOP)
    return "done"


class Courier(Agent):
    name = title = "courier"
    instructions = "Run errands."
    tools = [deliver, look_up, stamp]
