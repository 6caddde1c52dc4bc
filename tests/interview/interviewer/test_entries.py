import pytest

from chat.interview.interviewer.actions import Ask
from tests.interview.interviewer.dialogue import Dialogue

DAY = {"key": "day", "type": "date", "question": "Which day?"}
GUESTS = {
    "key": "guests",
    "type": "group",
    "label": "Guest",
    "question": "Are you bringing anybody?",
    "another": "Anybody else?",
    "repeat": {},
    "questions": [{"key": "name", "question": "What is their name?"}],
}


@pytest.mark.parametrize(
    "typed", ["go back", "nobody else", "no one, I pressed yes by mistake", "none", "skip"]
)
def test_an_entry_that_was_opened_by_mistake_can_be_removed_by_typing(typed):
    talk = Dialogue(GUESTS).enter(True, "Ana", True).say(typed)
    assert talk.offered[0] == "Remove Guest 2"

    assert talk.choose(0).next == Ask("guests[2]")
    assert talk.answers == {"guests[0].name": "Ana"}


def test_a_no_that_answers_an_entrys_first_question_removes_nothing():
    questions = [{"key": "adult", "type": "yes_no", "question": "Are they an adult?"}]
    talk = Dialogue({**GUESTS, "questions": questions}).enter(True).say("no")
    assert (talk.answers, talk.next) == ({"guests[0].adult": "No"}, Ask("guests[1]"))


def test_going_back_after_the_last_entry_asks_again_whether_there_is_another():
    talk = Dialogue(GUESTS, DAY).enter(True, "Ana", False).say("go back")
    assert talk.next == Ask("guests[1]")
    assert talk.say("yes").next == Ask("guests[1].name")
