from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from chat.ai.titles import write_title
from chat.engine.commands import chat_list
from chat.testing import HttpError, Turn
from tests.support.jobs import queued, work_once


@pytest.fixture
def talk(claude, settings, start_chat):
    settings.JOURNEY_TITLE_MODEL = ""
    claude.add("Go by train.")
    talk = start_chat()
    talk.say("How do I get to Bergen?")
    return talk


def test_a_chat_is_named_once_after_its_first_reply(claude, talk, worker_loop):
    claude.add("“Getting to Bergen.”\n", "Seven hours.")

    work_once(worker_loop, write_title)
    talk.say("How long?")

    assert (talk.conversation.title, queued(write_title)) == ("Getting to Bergen", [])
    assert "Go by train." in claude.prompts[1].said[0] and not claude.prompts[1].tools


@pytest.mark.parametrize(
    "turn", [HttpError(401), Turn("No.", stop="refusal"), Turn(), Turn("Too long. " * 20)]
)
def test_without_a_usable_title_the_first_words_stay(claude, talk, worker_loop, turn):
    claude.add(turn)

    work_once(worker_loop, write_title)

    assert talk.conversation.title == "How do I get to Bergen?"


def test_a_name_that_the_owner_gives_while_the_model_writes_is_kept(claude, talk, worker_loop):
    def rename_first(prompt):
        with ThreadPoolExecutor() as thread:
            thread.submit(close_after(chat_list.rename), talk.visitor, talk.id, title="Mine").result()
        return "The model's"

    claude.add(rename_first)

    work_once(worker_loop, write_title)

    assert talk.conversation.title == "Mine"


def close_after(command):
    def run(*arguments, **options):
        with closing(connection):
            command(*arguments, **options)

    return run


def test_words_that_were_refused_are_not_sent_for_a_title(claude, settings, start_chat, worker_loop):
    settings.JOURNEY_TITLE_MODEL = ""
    claude.add(Turn("No.", stop="refusal"), "Hello.", "A greeting")
    talk = start_chat()
    talk.say("Something dreadful")
    talk.say("Hi")

    work_once(worker_loop, write_title)

    assert talk.conversation.title == "A greeting" and "dreadful" not in str(claude.requests[-1])
