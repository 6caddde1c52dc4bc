from functools import partial

import pytest
from django.db import IntegrityError, transaction
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.commands import turns
from chat.engine.core.parts import Note, Text, ToolResult
from chat.engine.core.steps import Said
from chat.engine.errors import NotFound, Refusal
from chat.models import Run
from chat.testing import Hold, Turn
from tests.engine.workshop import at_once, use
from tests.support.talk import new_guest


def test_a_message_is_answered_and_names_the_chat(claude, talk):
    claude.add("Hello.", "Yes.")
    talk.say("  Good\r\nmorning ")
    talk.say("Still there?")
    assert talk.shown == ["> Good\nmorning", "Hello.", "> Still there?", "Yes."]
    assert (talk.conversation.title, talk.ending, talk.can_resume) == ("Good morning", "done", False)


@pytest.mark.parametrize("text", ["word " * 100, "a" + "\u0344" * 300], ids=["long", "grows-when-normalised"])
def test_any_first_message_makes_a_title_that_fits(talk, text):
    talk.send(text)
    assert 0 < len(talk.conversation.title) <= 200


@pytest.mark.parametrize("text", ["", "   ", "\n\t", "\u200b\u00a0"])
def test_blank_input_is_refused(talk, text):
    with pytest.raises(Refusal, match="Type a message"):
        talk.send(text)
    assert not talk.conversation.inputs.exists()
    assert talk.conversation.last_run is None


def test_a_stranger_cannot_send(talk):
    with pytest.raises(NotFound):
        turns.send_message(new_guest(), talk.id, text="Hi")


def test_a_resend_is_stored_once_whenever_it_comes(claude, talk):
    claude.add("Hello.")
    assert at_once([partial(talk.send, "Hi", key="k")] * 8) == [None] * 8
    talk.run()
    talk.send("Hi", key="k")
    assert talk.shown == ["> Hi", "Hello."]
    assert (talk.conversation.inputs.count(), Run.objects.count()) == (1, 1)


@pytest.mark.parametrize(("key", "text", "other_key"), [("k", "No", "k"), ("k", "Yes", "j"), ("", "Yes", "")])
def test_other_words_or_another_key_make_another_message(talk, key, text, other_key):
    talk.send("Yes", key=key)
    talk.send(text, key=other_key)
    assert [sent.text for sent in talk.conversation.inputs.all()] == ["Yes", text]


def test_simultaneous_messages_all_go_to_one_run(claude, talk):
    claude.add("So many.")
    at_once([partial(talk.send, str(number)) for number in range(8)])
    assert ProcrastinateJob.objects.count() == 1
    talk.run()
    assert sorted(claude.prompts[0].said) == list("01234567")


def test_the_message_its_run_and_its_job_commit_together(talk):
    with transaction.atomic():
        talk.send("Hi")
        assert ProcrastinateJob.objects.get().pk == Run.objects.get().job_id
        transaction.set_rollback(True)
    assert (ProcrastinateJob.objects.count(), Run.objects.count(), talk.conversation.inputs.count()) == (
        0,
        0,
        0,
    )


def test_the_database_refuses_a_second_active_run(talk):
    talk.send("Hi")
    with pytest.raises(IntegrityError, match="one_active_run"):
        Run.objects.create(conversation=talk.conversation)


def test_a_message_sent_during_a_reply_is_queued_and_answered_next(claude, agent, talk):
    heard = []
    agent.before_step = lambda context, step: heard.extend(step.said)
    claude.add(Turn("One", hold := Hold(), " moment."), "And that.")
    talk.send("This")
    worker = talk.start_worker()
    hold.reached.wait()
    talk.send("That")
    assert [sent.queued for sent in talk.conversation.inputs.all()] == [False, True]
    hold.release()
    worker.finish()
    talk.run()
    assert talk.shown == ["> This", "One moment.", "> That", "And that."]
    assert heard == [Said("This"), Said("That", crossed=True)]


def test_a_message_sent_during_a_tool_follows_its_result_and_the_notes(claude, agent, talk):
    agent.hold = Hold()
    agent.before_step = lambda context, step: step.notes.append("Be brief.")
    claude.add(use("fetch"), "Done.")
    talk.send("Fetch it")
    worker = talk.start_worker()
    agent.hold.reached.wait()
    talk.send("Please")
    agent.hold.release()
    worker.finish()
    assert [type(part) for part in claude.prompts[1].messages[-1].parts] == [ToolResult, Note, Text]
    assert (talk.shown[-2:], Run.objects.count()) == (["> Please", "Done."], 1)
