"""Conversations in this process: real commands, Postgres, runner and SDK, with the test as the queue."""

import asyncio
import json
import threading
import time
import uuid

import pytest
from django.contrib.auth.models import AnonymousUser

from chat.engine.access.visitors import Visitor
from chat.engine.commands import approvals, branches, starting, turns
from chat.engine.events.hub import get_hub
from chat.engine.runs.runner import run_conversation
from chat.engine.transcript import reading
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.definitions.journey_file import read_journey
from chat.interview.definitions.publishing import publish
from chat.interview.outbound.payload import describe
from chat.interview.respondent.commands import correct_answer, start_interview, undo
from chat.models import Run
from chat.testing import StandIn, talk
from chat.testing.talk import form
from chat.web.live.fragments import message_frames
from chat.web.live.page import open_page


def new_guest():
    return Visitor(AnonymousUser(), guest=uuid.uuid4().hex, address="127.0.0.1")


def publish_journey(*questions, slug="test", **settings):
    document = {"slug": slug, "title": "A test", "questions": list(questions), **settings}
    return publish(read_journey(json.dumps(document).encode()))


def wait_until(condition):
    deadline = time.monotonic() + 15
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)


class Worker:
    """One attempt at a run, in the background."""

    def __init__(self, loop, run):
        async def work():
            self._task = asyncio.current_task()
            await run_conversation(conversation=str(run.conversation_id), run=run.pk)

        self._loop, self._task = loop, None
        self._future = asyncio.run_coroutine_threadsafe(work(), loop)

    def finish(self):
        self._future.result(30)

    def cancel(self):
        """What the queue does on Stop. With no Stop asked for, nothing is stored, as in a crash."""
        self._loop.call_soon_threadsafe(self._loop.call_soon, lambda: self._task.cancel())
        stopped = threading.Event()
        self._future.add_done_callback(lambda _: stopped.set())
        assert stopped.wait(30)


class Talk(talk.Talk):
    """With each step apart, for tests of what happens between them."""

    def __init__(self, loop, visitor, conversation):
        super().__init__(visitor, conversation)
        self.loop = loop

    @property
    def ending(self):
        return self.conversation.last_run.ending

    @property
    def cards(self):
        """Those that are open."""
        return [call for call in reading.open_calls(self.conversation) if call.interactive]

    @property
    def offered(self):
        """The readings on the open card, if it is an offer."""
        return [label for card in self.cards for label in card.input.get("offer", {}).get("labels", [])]

    @property
    def sheet(self):
        return sheet_of(self.conversation.interview)

    @property
    def answers(self):
        """Each answer's value, or its state if it has none."""
        answers = describe(self.conversation.interview)["answers"]
        return {key: a["value"] if a["state"] == "answered" else a["state"] for key, a in answers.items()}

    @property
    def html(self):
        """The messages as the page draws them."""
        with open_page(self.visitor, self.id) as page:
            return "".join(message_frames(page.messages(), 0, page.regions_context()))

    @property
    def can_resume(self):
        """Whether the page offers Retry or Continue."""
        with open_page(self.visitor, self.id) as page:
            return page.regions_context()["can_resume"]

    @property
    def draft(self):
        """All that has streamed of the open step."""

        async def read():
            with get_hub().watch(str(self.id)) as (topic, _):
                return "".join(part.text for part in topic.draft.parts.values()) if topic.draft else ""

        return asyncio.run_coroutine_threadsafe(read(), self.loop).result(30)

    def message(self, text):
        """The newest with that text, on any branch."""
        return self.conversation.messages.filter(text=text).latest("pk")

    def stop(self, **options):
        turns.stop_run(self.visitor, self.id, **options)

    def resume(self):
        turns.resume(self.visitor, self.id)

    def regenerate(self, message):
        branches.regenerate(self.visitor, self.id, message_id=message.pk)

    def edit(self, message, text):
        branches.edit_message(self.visitor, self.id, message_id=message.pk, text=text)

    def switch(self, message):
        branches.switch_branch(self.visitor, self.id, message_id=message.pk)

    def send(self, text, **options):
        turns.send_message(self.visitor, self.id, text=text, **options)

    def answer(self, *selected, card=None, **fields):
        call_id = (card or self.cards[0]).call_id
        turns.answer_card(
            self.visitor, self.id, call_id=call_id, data=form(selected=list(selected), **fields)
        )

    @property
    def approvals(self):
        """Those that are pending."""
        return [call for call in reading.open_calls(self.conversation) if call.state == "approval-requested"]

    def decide(self, approved, call=None, reason=""):
        call_id = (call or self.approvals[0]).call_id
        approvals.decide(self.visitor, self.id, call_id=call_id, approved=approved, reason=reason)

    def correct(self, key, **fields):
        """Posts the Edit form of an interview's answer."""
        correct_answer(self.visitor, self.id, key=key, posted=form(**fields))

    def undo(self, key):
        undo(self.visitor, self.id, key=key, receipt=self.conversation.interview.answers.get(key=key).receipt)
        self.run()

    def start_worker(self):
        return Worker(self.loop, Run.objects.get(conversation=self.id, ending=""))

    def _work(self, run):
        Worker(self.loop, run).finish()


@pytest.fixture(scope="session")
def _stand_in():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def claude(_stand_in, settings):
    """The stand-in, as this process's model. A request that it refuses fails the test."""
    _stand_in.reset()
    settings.JOURNEY_PROVIDERS = {"anthropic": {"api_key": _stand_in.api_key, "base_url": _stand_in.url}}
    settings.JOURNEY_RETRY_SECONDS = 0.001
    yield _stand_in
    assert _stand_in.rejections == []


@pytest.fixture(scope="session")
def worker_loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture
def member(transactional_db, django_user_model):
    return django_user_model.objects.create_user("member")


@pytest.fixture
def start_chat(worker_loop, member):
    def start(agent_name="assistant", **options):
        visitor = Visitor(member)
        return Talk(
            worker_loop, visitor, starting.start_conversation(visitor, agent_name=agent_name, **options)
        )

    return start


@pytest.fixture
def start_journey(worker_loop, transactional_db):
    """Publishes these questions and starts them as a guest. Without `claude`, it is in guided mode."""

    def start(*questions, **settings):
        visitor = new_guest()
        return Talk(
            worker_loop, visitor, start_interview(visitor, version=publish_journey(*questions, **settings))
        )

    return start
