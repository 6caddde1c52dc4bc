"""Whatever a model does with a reply, the person gets on. Most of these are habits of very small models."""

import pytest

from chat.interview.interviewer.policy import MAX_TURNS_WITHOUT_ANSWER
from tests.interview.questions import KIND, NAME, SITE
from tests.support.interviewer import card, interviewer, record


def test_a_reply_is_not_lost_when_the_model_records_words_that_were_never_said(claude, start_journey):
    claude.add(record(("name", "Example Ltd")), "Thank you.")
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    assert (talk.answers, talk.shown[-1]) == ({"name": "Acme"}, "? Kind?")


def test_a_reply_is_not_lost_when_the_model_copies_its_last_call(claude, start_journey):
    claude.add(record(("name", "Acme"), next="site", say="Site?"), record(("name", "Acme"), say="Noted."))
    talk = start_journey(NAME, SITE, KIND)
    talk.say("Acme")
    talk.say("acme.com")
    assert talk.answers == {"name": "Acme", "site": "https://acme.com"}


@pytest.mark.parametrize("rut", [record(next="name", say="Name?"), card("clarify"), card("name")])
def test_guided_mode_takes_a_turn_when_the_model_keeps_asking_and_never_records(claude, start_journey, rut):
    claude.add(lambda prompt: rut)
    talk = start_journey(NAME, SITE, KIND)
    for _ in range(MAX_TURNS_WITHOUT_ANSWER - 1):
        talk.say("Acme")
    assert talk.answers == {}
    talk.say("Acme")
    assert (talk.answers, talk.shown[-1]) == ({"name": "Acme"}, "? Site?")

    claude.add(interviewer)
    talk.say("acme.com")
    assert talk.shown[-2:] == ["Got it.", "? Kind?"]


@pytest.mark.parametrize(
    ("messages", "answers"),
    [
        (["We are called Acme"], {"name": "Acme"}),
        (["Acme, Retail"], {"name": "Acme", "kind": "Retail"}),
        (["Acme", "Sorry, the name is Apex"], {"name": "Apex"}),
    ],
)
def test_what_the_model_passes_over_is_read_as_guided_mode_would(claude, start_journey, messages, answers):
    claude.add(lambda prompt: "Lovely.")
    talk = start_journey(NAME, KIND)
    for message in [*messages, "yes"]:
        talk.say(message)
    assert talk.answers == answers
