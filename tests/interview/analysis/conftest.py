import asyncio
import json

import pytest
from asgiref.sync import async_to_sync

from chat import conversations
from chat.interview import journeys
from chat.interview.analysis.jobs import analyse, wake_analyses
from chat.interview.answers.answer_sheet import interview_of
from chat.interview.models import Label
from chat.interview.respondent import commands
from chat.testing import Hold, Turn
from tests.support.analyst import analyst, reply_to, sent_in
from tests.support.jobs import queued, sql
from tests.support.sheets import ask
from tests.web.views.people import signed_in

THEMES, SUMMARIES = "/manage/test/findings/themes/story/", "/manage/test/findings/summaries/"
INBOX = "/manage/test/inbox/"
STORIES = [
    "The wait on the phone was endless. The nurse was kind.",
    "A long wait at the desk.",
    "Everyone was kind",
    "No thoughts today",
]


def publish(*more, **story):
    questions = [ask("story", "long_text", **story), *more]
    journeys.publish({"format": 2, "slug": "test", "title": "Clinic", "questions": questions})


def answer(story, *, completes=True, **more):
    chat = journeys.start("test")
    for key, text in {"story": story, **more}.items():
        commands.correct_as_staff(chat.id, key=key, text=text)
    if completes:
        complete(chat.id)
    return chat.id


def complete(interview_id):
    with conversations.locked(interview_id) as conversation:
        commands.complete(found := interview_of(conversation), revision=found.revision)
        found.save()


def counts():
    return {label.name: label.evidence.count() for label in Label.objects.all()}


def page_of(name):
    return f"{THEMES}{Label.objects.get(name=name).pk}/"


def read(response):
    async def whole():
        return b"".join([chunk async for chunk in response])

    return async_to_sync(whole)()


@pytest.fixture
def operator(transactional_db):
    return signed_in(is_staff=True, is_superuser=True)


@pytest.fixture
def ids(transactional_db, claude):
    publish()
    claude.add(analyst)
    return [answer(story) for story in STORIES]


@pytest.fixture
def work(worker_loop):
    def work(*, minute_passes=False):
        if minute_passes:
            asyncio.run_coroutine_threadsafe(wake_analyses(), worker_loop).result(30)
        while queued(analyse):
            [job, *_] = queued(analyse)
            drop(job)
            asyncio.run_coroutine_threadsafe(analyse(**job.args), worker_loop).result(60)

    return work


@pytest.fixture
def themed(operator, ids, work):
    operator.post(THEMES, do="start")
    work()
    return ids


@pytest.fixture
def while_the_model_reads(claude, worker_loop):
    """Runs the queued job, and does the deed while the model's replies are held back."""

    def run(deed):
        hold, [job] = Hold(), queued(analyse)
        claude.add(lambda prompt: Turn(hold, json.dumps(reply_to(sent_in(prompt)))))
        drop(job)
        running = asyncio.run_coroutine_threadsafe(analyse(**job.args), worker_loop)
        hold.reached.wait()
        deed()
        hold.release()
        running.result(60)

    return run


def drop(job):
    sql(f"DELETE FROM procrastinate_jobs WHERE id = {job.pk}")
