import json

import pytest

from chat.engine.errors import Conflict, Refusal
from chat.testing import HttpError, Turn
from tests.engine.files.samples import image, upload
from tests.interview.questions import BUDGET, CHANNELS, KIND, NAME, SEATS, SITE
from tests.support.interviewer import card, interviewer, propose, record

BRIEF = "Acme is B2B SaaS with 12 seats.\nWe spend about\n£5k on Search and Print."
ACME, MONEY = ("name", "Acme is", "Acme"), ("budget", "We spend about £5k", "£5k")


@pytest.fixture
def talk(start_journey):
    return start_journey(NAME, KIND, SEATS, BUDGET, CHANNELS, files=True)


def attach(talk, text="", data=None):
    talk.send(text, files=[upload("brief", data or BRIEF.encode())])
    talk.run()


def proposed(talk):
    return [answer["key"] for answer in talk.cards[0].input["answers"]]


def test_only_what_is_confirmed_is_stored_and_only_the_rest_is_asked(claude, talk):
    others = ("seats", "12 seats", 12), ("kind", "B2B SaaS", "b2b saas"), ("channels", "Print", ["Print"])
    claude.add(propose(MONEY, ACME, *others), interviewer)
    attach(talk, "Here is our brief")
    assert (proposed(talk), talk.answers) == (["name", "kind", "seats", "budget", "channels"], {})
    talk.tap(use="these", without="channels")
    assert talk.answers == {
        "name": "Acme",
        "kind": "B2B SaaS",
        "seats": 12,
        "budget": {"amount": "5000", "currency": "GBP"},
    }
    budget = talk.conversation.interview.answers.get(key="budget")
    assert (budget.source, budget.said) == ("file", "We spend about £5k")
    assert json.loads(claude.prompts[-1].results[0].text)["declined"] == ["channels"]
    assert talk.shown[-1] == "? Channels?"


def test_a_bad_proposal_is_dropped_and_the_model_is_told_why(claude, talk):
    bad = [
        ("budget", "We spend", "lots"),
        ("kind", "We are a shop", "Retail"),
        ("seats", "12", 12),
        ("x", "Acme", 1),
    ]
    claude.add(propose(ACME, *bad), interviewer)
    attach(talk)
    assert proposed(talk) == ["name"]
    talk.tap(use="these")
    dropped = json.loads(claude.prompts[-1].results[0].text)["not shown"]
    assert dropped.keys() == {"budget", "kind", "seats", "x"}
    assert "not in the file" in dropped["kind"]


def test_a_passage_in_an_image_is_left_to_the_person_to_check(claude, talk):
    claude.add(propose(ACME))
    attach(talk, data=image())
    assert proposed(talk) == ["name"]


def test_a_file_cannot_replace_a_settled_answer(claude, talk):
    claude.add(interviewer)
    talk.say("Apex")
    claude.add(propose(ACME))
    attach(talk)
    assert "already settled" in claude.prompts[-1].results[0].text
    assert (talk.answers, talk.cards[0].input["question"]) == ({"name": "Apex"}, "Kind?")


def test_nothing_can_be_proposed_without_a_file(claude, talk):
    claude.add(propose(ACME), record(next="name", say="Name?"))
    talk.say("Guess")
    assert "There is no file" in claude.prompts[-1].results[0].text


def test_the_words_of_a_file_are_not_the_persons(claude, talk):
    claude.add(record(("name", "Acme"), say="Saved."), record(next="name", say="Name?"))
    attach(talk)
    assert "never said that" in claude.prompts[-1].results[0].text
    assert talk.answers == {}


def test_the_words_that_come_with_a_file_are_not_taken_for_the_open_answer(claude, talk):
    claude.add("Thanks. What is your company called?")
    attach(talk, "Our brief")
    assert talk.answers == {}


def test_use_none_stores_nothing_and_a_model_that_then_asks_nothing_is_covered_for(claude, talk):
    claude.add(propose(ACME, MONEY), "Fair enough.")
    attach(talk)
    talk.tap(use="none")
    assert (talk.answers, talk.shown[-1]) == ({}, "? Name?")


def test_typing_past_the_card_stores_nothing_not_even_as_the_open_answer(claude, talk):
    claude.add(propose(ACME), "I see.")
    attach(talk)
    talk.say("Wrong file")
    assert (talk.answers, talk.shown[-1]) == ({}, "? Name?")


def test_the_card_takes_only_its_own_choices_and_only_once(claude, talk):
    claude.add(propose(ACME))
    attach(talk)
    (shown,) = talk.cards
    for fields in [{}, {"use": "\0"}, {"use": "these", "without": "budget"}]:
        with pytest.raises(Refusal):
            talk.answer(**fields)
    for _ in range(2):
        talk.answer(card=shown, use="these")
    with pytest.raises(Conflict):
        talk.answer(card=shown, use="none")
    assert talk.answers == {"name": "Acme"}


def test_confirming_withdraws_a_card_that_asks_the_same(claude, talk):
    claude.add(Turn(propose(MONEY), card("budget", "Budget?")), interviewer)
    attach(talk)
    talk.tap(use="these")
    assert ([card.input["fieldName"] for card in talk.cards], talk.shown[-2]) == (["name"], "Thanks. Name?")


def test_a_brief_that_answers_everything_leads_to_the_review(claude, start_journey):
    talk = start_journey(NAME, files=True)
    claude.add(propose(ACME))
    attach(talk)
    talk.tap(use="these")
    assert (talk.conversation.interview.status, talk.can_resume) == ("review", False)


def test_only_a_journey_that_takes_files_tells_the_model_of_them(start_journey):
    for files in [True, False]:
        assert ("## Files" in start_journey(SITE, files=files).conversation.setup.instructions) == files


def test_guided_mode_says_that_it_cannot_read_keeps_the_file_and_asks_again(talk):
    attach(talk, "Our brief")
    assert "Reading a file needs a model" in talk.shown[-2]
    assert talk.shown[-2].endswith("as an answer.") and talk.shown[-1] == "? Name?"
    talk.say("Acme")
    attach(talk)
    assert "Reading a file needs a model" in talk.shown[-2]
    assert (talk.shown[-1], len(talk.cards), talk.answers) == ("? Kind?", 1, {"name": "Acme"})
    assert talk.conversation.attachments.count() == 2


def test_a_file_sent_while_the_model_is_down_is_read_when_it_is_back(claude, talk):
    claude.add(HttpError(401), propose(ACME))
    attach(talk)
    assert "Reading a file needs a model" in talk.shown[-2]
    talk.say("See the brief")
    assert (proposed(talk), talk.answers) == (["name"], {})
