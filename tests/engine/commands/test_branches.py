import pytest

from chat.engine.core.parts import Text
from chat.engine.errors import Conflict, Forbidden, NotFound, Refusal
from chat.models import Run
from chat.testing import HttpError, Thinking, Turn
from tests.engine.workshop import use
from tests.support.interviewer import card


@pytest.fixture
def talk(claude, talk):
    claude.add(Turn(Thinking("One"), "A1"), Turn(Thinking("Two"), "A2"))
    talk.say("Q1")
    talk.say("Q2")
    return talk


def regenerate(talk, text):
    talk.regenerate(talk.message(text))
    talk.run()


def edit(talk, text, new_text):
    talk.edit(talk.message(text), new_text)
    talk.run()


def test_regenerate_asks_the_same_again_and_keeps_the_old_reply(claude, talk):
    claude.add("B2")
    regenerate(talk, "A2")
    regenerate(talk, "A2")
    assert (talk.shown, claude.requests[2:]) == (["> Q1", "A1", "> Q2", "B2"], [claude.requests[1]])
    for _ in range(2):
        talk.switch(talk.message("A2"))
    assert talk.shown == ["> Q1", "A1", "> Q2", "A2"]


def test_regenerate_goes_back_past_tool_steps_but_not_past_an_answer(claude, talk):
    claude.add(card(), use("fetch"), "A3", "B3")
    talk.say("Q3")
    talk.tap("Red")
    regenerate(talk, "A3")
    assert claude.requests[-1] == claude.requests[3]
    assert talk.shown[-2:] == ["? Which one?", "B3"]


def test_three_regenerations_against_a_failing_model_leave_the_old_reply_and_retry(
    claude, talk, client, member
):
    claude.add(lambda prompt: HttpError(400))
    client.force_login(member)
    old = talk.message("A2")
    for _ in range(3):
        talk.switch(old)
        regenerate(talk, "A2")
    page = client.get(talk.conversation.get_absolute_url()).text
    assert ("Retry" in page, "Show the previous reply" in page, len(claude.requests)) == (True, True, 5)
    talk.switch(old)
    assert (talk.shown[-1], talk.can_resume) == ("A2", False)


def test_an_edit_branches_and_switching_back_restores_all_that_followed(claude, talk):
    claude.add("B1", "A3")
    edit(talk, "Q1", "R1")
    assert (talk.shown, len(claude.prompts[-1].messages)) == (["> R1", "B1"], 1)
    talk.switch(talk.message("Q1"))
    talk.say("Q3")
    assert talk.shown == ["> Q1", "A1", "> Q2", "A2", "> Q3", "A3"]


def test_switching_follows_the_newest_reply_at_each_fork(claude, talk):
    claude.add("B2", "B1")
    regenerate(talk, "A2")
    regenerate(talk, "A1")
    talk.switch(talk.message("A1"))
    assert talk.shown == ["> Q1", "A1", "> Q2", "B2"]


def test_a_repeated_edit_is_made_once_unless_the_person_has_switched_back(claude, talk):
    claude.add("B2", "C2")
    edit(talk, "Q2", "R2")
    edit(talk, "Q2", "R2")
    assert talk.shown[-2:] == ["> R2", "B2"]
    with pytest.raises(Conflict, match="no longer on the branch"):
        edit(talk, "Q2", "S2")
    talk.switch(talk.message("Q2"))
    edit(talk, "Q2", "R2")
    assert talk.shown[-2:] == ["> R2", "C2"]


def test_a_blank_edit_changes_nothing(talk):
    with pytest.raises(Refusal, match="Type a message"):
        edit(talk, "Q1", " ")
    assert talk.shown == ["> Q1", "A1", "> Q2", "A2"]


def test_editing_words_typed_past_a_card_keeps_the_cards_result(claude, talk):
    claude.add(card(), "A4", "B4")
    talk.say("Q3")
    talk.say("Q4")
    edit(talk, "Q4", "R4")
    assert (claude.prompts[-1].results, claude.prompts[-1].said) == (claude.prompts[-2].results, ["R4"])


def test_an_open_card_can_be_answered_only_while_its_branch_is_shown(claude, talk):
    claude.add(Turn("A3", card()), "B3", "Red it is.")
    talk.say("Q3")
    [shown] = talk.cards
    regenerate(talk, "A3")
    with pytest.raises(Conflict):
        talk.answer("Red", card=shown)
    talk.switch(talk.message("A3"))
    talk.tap("Red")
    assert talk.shown[-1] == "Red it is."


def test_a_branch_that_was_cut_short_still_offers_continue(claude, talk):
    claude.add(Turn("A3", stop="length"), "B3")
    talk.say("Q3")
    regenerate(talk, "A3")
    talk.switch(talk.message("A3"))
    assert (talk.can_resume, talk.ending) == (True, "truncated")


def test_a_message_beyond_another_fork_cannot_be_switched_to(claude, talk):
    claude.add("B1")
    regenerate(talk, "A1")
    with pytest.raises(Conflict, match="no longer on the branch"):
        talk.switch(talk.message("A2"))


def test_the_past_cannot_change_during_a_run(claude, talk):
    claude.add("B2")
    regenerate(talk, "A2")
    talk.send("Q3")
    for change, text, *arguments in [(talk.regenerate, "B2"), (talk.edit, "Q1", "R1"), (talk.switch, "A2")]:
        with pytest.raises(Conflict, match="Wait for the reply"):
            change(talk.message(text), *arguments)


def test_an_agent_can_turn_branching_off(agent, talk):
    agent.branching = False
    for change, text, *arguments in [(talk.regenerate, "A2"), (talk.edit, "Q1", "R1"), (talk.switch, "A2")]:
        with pytest.raises(Forbidden):
            change(talk.message(text), *arguments)


def test_the_message_must_be_of_this_conversation_and_of_the_right_kind(talk, start_chat):
    other = start_chat("workshop")
    for change, text, *arguments in [(talk.regenerate, "Q1"), (talk.edit, "A1", "R"), (other.switch, "A1")]:
        with pytest.raises(NotFound):
            change(talk.message(text), *arguments)
    assert Run.objects.count() == 2


def test_a_greeting_cannot_be_regenerated(agent, start_chat):
    agent.on_start = lambda context: [Text("Welcome.")]
    with pytest.raises(Conflict, match="greeting"):
        regenerate(start_chat("workshop"), "Welcome.")
