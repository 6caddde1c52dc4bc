import pytest
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.commands.chat_list import clear, delete, erase, find_chats, rename, set_archived
from chat.engine.errors import Forbidden, NotFound, Refusal
from chat.models import Conversation, Incident, Input, Message, Run, ToolCall
from chat.testing import HttpError, Turn
from tests.engine.workshop import Stepper, saved, use
from tests.interview.questions import NAME
from tests.support.interviewer import card
from tests.support.talk import new_guest

REMOVALS = [clear, delete, lambda visitor, conversation_id: erase(conversation_id)]


def found(user, **options):
    return [chat.title for chat in find_chats(user, **options)]


def rows():
    return sum(model.objects.count() for model in (Message, ToolCall, Input, Run, Incident))


def test_a_new_title_is_tidied_and_outlasts_the_first_message(talk):
    rename(talk.visitor, talk.id, title=" My\n plan\x00 ")
    talk.send("Hi")
    assert talk.conversation.title == "My plan\ufffd"


@pytest.mark.parametrize("title", [" ", "\u200b", "x" * 201])
def test_a_blank_or_long_title_is_refused(talk, title):
    with pytest.raises(Refusal, match="1 to 200"):
        rename(talk.visitor, talk.id, title=title)


def test_an_archived_chat_leaves_the_list_until_it_is_written_in(talk, start_chat, member):
    talk.send("Old")
    start_chat().send("New")
    assert found(member) == ["New", "Old"]
    set_archived(talk.visitor, talk.id, archived=True)
    assert (found(member), found(member, archived=True)) == (["New"], ["Old"])
    talk.send("Again")
    assert found(member) == ["Old", "New"]


def test_search_covers_titles_both_sides_and_archived_chats_but_only_ones_own(
    claude, talk, member, django_user_model
):
    claude.add("Try 50% rye.")
    talk.say("Which flour?")
    rename(talk.visitor, talk.id, title="Bread")
    set_archived(talk.visitor, talk.id, archived=True)
    for query in ("BREAD", "flour", "50% rye"):
        assert found(member, query=query) == ["Bread"]
    for query in ("cake", "T%e", "Today is", "\x00"):
        assert found(member, query=query) == []
    assert found(django_user_model.objects.create_user("other"), query="Bread") == []


@pytest.mark.parametrize("remove", REMOVALS)
def test_removal_leaves_nothing_of_any_branch(claude, talk, remove):
    claude.add(Turn("Old.", card()), HttpError(529), "New.")
    talk.say("Hi")
    talk.regenerate(talk.message("Old."))
    talk.run()
    remove(talk.visitor, talk.id)
    assert (rows(), Conversation.objects.exists()) == (0, remove is clear)


@pytest.mark.parametrize("remove", REMOVALS)
@pytest.mark.parametrize("is_cancelled", [False, True])
def test_removal_during_a_run_takes_its_job_and_the_worker_writes_nothing(claude, talk, remove, is_cancelled):
    claude.add(use("save"))
    talk.send("Go")
    worker = Stepper(talk)
    worker.step(2)
    talk.send("Queued")
    remove(talk.visitor, talk.id)
    worker.cancel() if is_cancelled else worker.step()
    assert (worker.is_over, rows(), saved(), ProcrastinateJob.objects.count()) == (True, 0, [], 0)


def test_a_cleared_chat_starts_afresh_although_its_old_reply_arrives_late(claude, talk):
    claude.add("Stale.", "Fresh.")
    talk.send("Before")
    worker = Stepper(talk)
    worker.step()
    clear(talk.visitor, talk.id)
    talk.send("After")
    worker.step()
    talk.run()
    assert (talk.shown, len(claude.prompts[1].messages)) == (["> After", "Fresh."], 1)


@pytest.mark.parametrize("remove", [clear, delete])
def test_neither_a_stranger_nor_a_respondent_can_remove_a_conversation(talk, start_journey, remove):
    with pytest.raises(NotFound):
        remove(new_guest(), talk.id)
    interview = start_journey(NAME)
    with pytest.raises(Forbidden, match="is a record"):
        remove(interview.visitor, interview.id)
    assert interview.shown == ["? Name?"]
