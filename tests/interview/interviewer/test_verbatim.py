import pytest

from chat.testing import Hold, Prompt, Turn
from tests.support.interviewer import card, record
from tests.support.sheets import ask

WORDS = "Over the last 2 weeks, how often have you slept badly?"
SLEEP = ask("sleep", "choice", question=WORDS, options=["Never", "Often"], suggest=True, verbatim=True)
NAME, AGE = ask("name"), ask("age", "number")
REWORDED = "Been sleeping OK?"


@pytest.mark.parametrize(
    "reply",
    [
        [card("sleep", REWORDED, ["Like a log", "Not really"], lead=REWORDED)],
        [card("sleep", "", ())],
        [REWORDED, card("sleep", "", ())],
        [card("clarify", REWORDED, ["Like a log", "Not really"])],
        [record(next="sleep", say=REWORDED)],
        [record(say=REWORDED)],
        [REWORDED],
    ],
)
def test_a_model_cannot_reword_it(claude, start_journey, reply):
    claude.add(lambda prompt: Turn(*reply, *([record(("name", "Acme"))] if prompt.said else [])))
    talk = start_journey(NAME, SLEEP)
    talk.say("Acme")
    [shown] = [one.input for one in talk.cards]
    assert (shown["question"], shown["isAsked"]) == (WORDS, False)
    assert [option["label"] for option in shown["options"]] == ["Never", "Often"]
    assert REWORDED not in talk.html


def test_nothing_streams_that_might_be_refused(claude, start_journey):
    hold = Hold()
    claude.add(record(("name", "Acme"), next="sleep", say=REWORDED * 20, hold=hold), record(say="Thanks."))
    talk = start_journey(NAME, SLEEP)
    talk.send("Acme")
    worker = talk.start_worker()
    hold.reached.wait()
    draft = talk.draft
    hold.release()
    worker.finish()
    assert (draft, talk.shown[-2:]) == ("", ["Thanks.", f"? {WORDS}"])


def test_it_has_no_answer_until_it_has_been_shown(claude, start_journey):
    claude.add(record(("name", "Acme"), ("sleep", "often", "Often"), say="Done."), record(say="Thanks."))
    claude.add(record(("sleep", "quite often", "Often"), next="age", say="Your age?"))
    talk = start_journey(NAME, SLEEP, AGE)
    talk.say("Acme, and I am often awake")
    assert talk.answers == {"name": "Acme"}
    talk.say("quite often")
    assert talk.answers == {"name": "Acme", "sleep": "Often"}


def test_after_a_tap_the_server_asks_it_with_no_model_call(claude, start_journey):
    talk = start_journey(ask("smokes", "yes_no"), SLEEP)
    talk.tap("No")
    assert (talk.shown[-1], claude.requests) == (f"? {WORDS}", [])


def test_a_question_is_answered_from_the_background_and_the_interview_goes_on(claude, start_journey):
    claude.add(record(say="Parking is free."))
    talk = start_journey(SLEEP, background="Parking is <free>.")
    talk.say("Is there parking?")
    assert '"Parking is \\u003cfree\\u003e."' in Prompt.from_body(claude.requests[0]).instructions
    assert talk.shown[-2:] == ["Parking is free.", f"? {WORDS}"]


def test_a_card_shows_its_question_when_the_words_that_asked_it_were_dropped(claude, start_journey):
    claude.add(Turn("How old are you?", record(("name", "Acme")), card("age", "", ())))
    talk = start_journey(NAME, AGE, ask("town"), SLEEP)
    talk.say("Acme")
    assert (talk.cards[0].input["fieldName"], talk.cards[0].input["isAsked"]) == ("age", False)


def test_one_that_does_not_apply_holds_nothing_back(claude, start_journey):
    claude.add(Turn("And your name?", card("name", "", ())))
    talk = start_journey(ask("smokes", "yes_no"), NAME, {**SLEEP, "when": "{smokes}"})
    talk.tap("No")
    assert "And your name?" in talk.shown
