"""An agent with a tool of each kind, and ways to catch its worker at an exact moment."""

import asyncio
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

from django.contrib.auth.models import Group
from django.db import connection

from chat.engine.agents.agent import Agent
from chat.engine.agents.ask_user import ask_user
from chat.engine.agents.registry import agent_of
from chat.engine.core.tools import ToolError, tool
from chat.engine.errors import Refusal
from chat.engine.runs.journal import PostgresJournal
from chat.engine.runs.runner import run_conversation
from chat.testing import ToolUse


@tool(effects="database")
def save(context, name: str, then: str = ""):
    """Writes a row."""
    Group.objects.create(name=name)
    if then == "refuse":
        raise ToolError("Not that one.")
    if then == "warn":
        return ToolError("Saved, with doubts.")
    if then == "break":
        Group.objects.create(name=name)
    return {"saved": name, "by": context.user.username}


@tool(effects="repeatable")
async def fetch(context, name: str):
    """Reads from elsewhere."""
    agent = agent_of(context.conversation)
    agent.done.append(name)
    if agent.hold:
        await agent.hold.keep()
    return f"Fetched {name}."


@tool(effects="once")
def post(context, name: str):
    """Acts elsewhere."""
    agent = agent_of(context.conversation)
    agent.done.append(name)
    if agent.hold:
        asyncio.run(agent.hold.keep())
    return f"Posted {name}."


def _members(context, request):
    return list(Group.objects.filter(name=request.name).values_list("pk", "user"))


@tool(
    effects="database",
    needs_approval=lambda context, request: request.name != "scratch",
    summary=lambda context, request: f"Remove {request.name}?",
    target=_members,
    allowed=lambda context, request: context.user.is_active,
)
def remove(context, name: str):
    """Deletes a row."""
    agent_of(context.conversation).done.append(f"remove {name}")
    Group.objects.filter(name=name).delete()
    return {"removed": name}


class Workshop(Agent):
    name = "workshop"
    instructions = "Use the tools."
    tools = [ask_user, save, fetch, post, remove]
    max_steps = 4

    def __init__(self):
        self.done = []  # What `fetch` and `post` have done outside the database.
        self.hold = None  # Makes them slow.


def use(name, what="it", **arguments):
    return ToolUse(name, {"name": what, **arguments})


def saved():
    return list(Group.objects.order_by("pk").values_list("name", flat=True))


def at_once(actions):
    """Runs each on a thread of its own. Returns, for each, the refusal that it met or None."""
    barrier = threading.Barrier(len(actions))

    def attempt(action):
        barrier.wait()
        try:
            action()
        except Refusal as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(attempt, actions))


class Killed(BaseException):
    """Nothing handles it, so nothing more is stored, as after kill -9."""


_stepper = ContextVar("stepper", default=None)
_commit = PostgresJournal.commit


async def stepped_commit(journal, work):
    stepper = _stepper.get()
    return await (stepper.commit(journal, work) if stepper else _commit(journal, work))


class Stepper:
    """One attempt at the active run, which pauses ahead of each of its commits."""

    def __init__(self, talk):
        self.run, self.is_over = talk.conversation.active_run, False
        self._loop, self._reports, self._orders = talk.loop, queue.Queue(), asyncio.Queue()
        asyncio.run_coroutine_threadsafe(self._work(), talk.loop)
        self._wait()

    def step(self, commits=1):
        for _ in range(commits):
            self._order("go")

    def kill(self, when="before"):
        """Dies "before" the next commit, "during" its transaction or just "after" it."""
        self._order(when)

    def cancel(self):
        """What the queue does on Stop, and at a shutdown."""
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._wait()

    async def commit(self, journal, work):
        def work_and_die():
            work()
            raise Killed

        self._reports.put("paused")
        order = await self._orders.get()
        if order == "go":
            return await _commit(journal, work)
        if order != "before":
            await _commit(journal, work_and_die if order == "during" else work)
        raise Killed

    async def _work(self):
        self._task = asyncio.current_task()
        _stepper.set(self)
        try:
            await run_conversation(conversation=str(self.run.conversation_id), run=self.run.pk)
        except (Killed, asyncio.CancelledError):
            pass
        except Exception as error:
            self._reports.put(error)
        self._reports.put("over")

    def _order(self, order):
        self._loop.call_soon_threadsafe(self._orders.put_nowait, order)
        self._wait()

    def _wait(self):
        assert not self.is_over
        report = self._reports.get(timeout=30)
        self.is_over = report != "paused"
        if isinstance(report, Exception):
            raise report
