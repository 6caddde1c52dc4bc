import json

import pytest

from chat.engine.errors import Refusal
from chat.testing import Prompt, Turn
from tests.interview.questions import BUDGET, CHANNELS, INDUSTRY, KIND, NAME, labels
from tests.support.interviewer import card, record


def test_a_tap_is_stored_with_the_result_before_any_run(claude, start_journey):
    talk = start_journey(BUDGET, NAME)
    talk.answer("Under $1,000")
    answer = talk.conversation.interview.answers.get()
    assert answer.value == {"min": None, "max": "1000", "currency": "USD"}
    assert (answer.said, answer.source) == ("Under $1,000", "tapped")
    assert talk.conversation.calls.get().output == {"fieldName": "budget", "selected": ["Under $1,000"]}


def test_a_pick_that_was_not_offered_is_refused(start_journey):
    talk = start_journey(KIND)
    with pytest.raises(Refusal, match="not one of the options"):
        talk.answer("Charity")
    assert (talk.answers, len(talk.cards)) == ({}, 1)


def test_the_server_supplies_fixed_options_in_any_number(claude, start_journey):
    many = [f"Option {number}" for number in range(9)]
    claude.add(Turn(record(("name", "Acme")), card("kind", multiSelect=True)))
    talk = start_journey(NAME, {**KIND, "options": many})
    talk.say("Acme")
    assert (labels(talk.cards[0]), talk.cards[0].input["multiSelect"]) == (many, False)


def test_the_model_suggests_options_where_the_operator_allows_it(claude, start_journey):
    claude.add(Turn(record(("name", "Acme")), card("industry", options=["Freight", "Rail", "Other"])))
    talk = start_journey(NAME, INDUSTRY)
    talk.say("Acme")
    assert labels(talk.cards[0]) == ["Freight", "Rail"]
    talk.tap("Rail")
    assert talk.answers["industry"] == "Rail"


def test_the_operators_options_are_the_fallback_for_suggestions(start_journey):
    many = [f"Trade {number}" for number in range(8)]
    assert labels(start_journey({**INDUSTRY, "options": many}).cards[0]) == many


def test_a_clarifying_card_only_returns_to_the_model(claude, start_journey):
    claude.add(card("clarify", options=["Acme", "Apex"]), record(("name", "Apex"), say="Done."))
    talk = start_journey(NAME)
    talk.say("Acme or Apex")
    talk.answer("Apex")
    assert talk.answers == {}
    talk.run()
    assert talk.answers == {"name": "Apex"}


def test_several_cards_are_answered_in_any_order_and_the_loop_goes_on_once(claude, start_journey):
    claude.add(Turn(record(("name", "Acme")), card("kind"), card("budget")), card("channels"))
    talk = start_journey(NAME, KIND, BUDGET, CHANNELS)
    talk.say("Acme")
    kind, budget = talk.cards
    talk.answer("Over $1,000", card=budget)
    assert talk.conversation.active_run is None
    talk.tap("Agency", card=kind)
    results = Prompt.from_body(claude.requests[-1]).results
    assert [json.loads(result.text).get("selected") for result in results] == [
        None,
        ["Agency"],
        ["Over $1,000"],
    ]
    assert len(claude.requests) == 2


def test_a_settled_question_is_not_asked_again(claude, start_journey):
    claude.add(card("kind"), card("budget"))
    talk = start_journey(KIND, BUDGET)
    talk.tap("Retail")
    assert "already settled" in Prompt.from_body(claude.requests[-1]).results[0].text
    assert [card.input["fieldName"] for card in talk.cards] == ["budget"]


def test_a_card_for_what_the_same_step_records_is_withdrawn(claude, start_journey):
    claude.add(Turn(record(("name", "Acme"), ("kind", "retail")), card("kind")), card("budget"))
    talk = start_journey(NAME, KIND, BUDGET)
    talk.say("Acme, in retail")
    assert [card.input["fieldName"] for card in talk.cards] == ["budget"]


def test_the_person_can_ask_for_a_settled_card_again(claude, start_journey):
    claude.add(card("budget"), card("kind"), card("budget"))
    talk = start_journey(KIND, BUDGET)
    talk.tap("Retail")
    talk.say("can I pick the kind again?")
    talk.tap("Agency")
    assert talk.answers == {"kind": "Agency"}


def test_text_typed_beside_a_pick_is_kept(start_journey):
    talk = start_journey(KIND, CHANNELS)
    talk.tap("Retail", other="mostly online")
    talk.tap("Social, paid", other="print, radio")
    assert talk.answers == {"kind": "Retail", "channels": ["Social, paid", {"other": "print, radio"}]}
    assert talk.conversation.interview.answers.get(key="kind").said == "Retail, mostly online"


def test_other_is_read_by_the_parser_and_an_unclear_one_is_offered(start_journey):
    talk = start_journey(BUDGET)
    talk.tap(other="$5k or €8k")
    assert (talk.answers, talk.offered) == ({}, ["$5,000", "€8,000"])
    talk.tap("Something else")
    talk.tap(other="about €8k")
    assert talk.answers == {"budget": {"amount": "8000", "currency": "EUR"}}


def test_other_can_be_turned_off(start_journey):
    with pytest.raises(Refusal):
        start_journey({**KIND, "other": False}).answer(other="Charity")


def test_only_an_optional_card_can_be_skipped(start_journey):
    talk = start_journey({**KIND, "required": False}, BUDGET)
    talk.tap(skip="on")
    assert talk.answers == {"kind": "skipped"}
    with pytest.raises(Refusal, match="cannot be skipped"):
        talk.answer(skip="on")
