import asyncio
from decimal import Decimal

import pytest

from chat.engine.core.model import Usage
from chat.interview.agent import Interviewer
from chat.interview.evaluation import table
from chat.interview.evaluation.marking import Result, evaluate
from chat.interview.evaluation.script import (
    Declined,
    Enter,
    Fact,
    Is,
    Mentions,
    Respondent,
    Same,
    Say,
    Skip,
    Slip,
    aside,
    tap,
)
from chat.interview.evaluation.truths import Truths
from chat.interview.interviewer import policy
from chat.testing import HttpError, Turn
from tests.interview.forms import EVERY_TYPE
from tests.interview.questions import CHANNELS, INDUSTRY, KIND, NAME, SEATS, SITE
from tests.support.interviewer import card, interviewer, record
from tests.support.sheets import TODAY, ask, journey
from tests.support.talk import publish_journey

ACME = Fact(Is("Acme"), "Acme")
RETAIL = Fact(Is("Retail"), tap("Retail"))


@pytest.fixture
def play(transactional_db):
    with asyncio.Runner() as runner:
        yield lambda *questions, at_review=(), follow_ups=(), **facts: evaluate(
            Respondent("test", facts, at_review, follow_ups=follow_ups),
            publish_journey(*questions, format=2),
            runner,
        )


def test_answers_are_marked_right_wrong_or_missing(play):
    result = play(
        *(NAME, SITE, KIND, CHANNELS),
        name=Fact(Is("Acme"), "Apex"),
        site=Fact(Is("https://acme.com"), "no idea"),
        kind=RETAIL,
        channels=Fact(Is(["Print", "Search"]), tap("Search", "Print")),
    )
    assert (result.ending, result.right, result.wrong, result.missing) == ("finished", 2, 1, 1)
    assert (result.inputs, result.guided_steps, result.model_calls, result.cost) == (5, 4, 0, 0)
    assert result.remarks[0] == "name is 'Apex'. Expected 'Acme'."


def test_a_question_is_asked_twice_only_if_they_had_answered_it(play):
    result = play(
        *(NAME, SITE, KIND),
        name=Fact(Is("Acme"), aside("Who is this?"), Say("Acme", also=["kind"])),
        site=Fact(Is("https://acme.com"), "acme", "acme.com"),
        kind=RETAIL,
    )
    assert (result.right, result.asked_twice) == (3, 2)


def test_they_skip_and_correct_at_the_review_before_they_confirm(play):
    name, site = Fact(Is("Apex"), "Acme"), Fact(Declined(), Skip())
    result = play(NAME, SITE, name=name, site=site, at_review=["The name is Apex"])
    assert (result.ending, result.right) == ("finished", 2)


def test_every_type_of_control_takes_its_made_up_answer(play):
    rows = Truths(journey(*EVERY_TYPE), None, "1", TODAY).rows
    facts = {row.path: Fact(Same(row.question, row.answer.value), Enter(row.answer.value)) for row in rows}
    result = play(*EVERY_TYPE, **facts)
    assert (result.remarks, result.right, result.inputs) == ([], len(rows), len(rows) + 1)


@pytest.mark.parametrize("waits_for_review", [False, True])
@pytest.mark.parametrize(("correction", "right"), [("Company name: Acme", 2), ("Are you a real person?", 1)])
def test_a_slip_is_right_only_if_its_correction_is_taken(play, waits_for_review, correction, right):
    slip = Slip(Say("Apex"), Same(journey(NAME).questions[0], "Apex"), correction, waits_for_review)
    result = play(NAME, KIND, name=Fact(Is("Acme"), slip), kind=RETAIL)
    assert (result.ending, result.right, result.wrong, result.asked_twice) == (
        "finished",
        right,
        2 - right,
        0,
    )


def test_a_wrong_turn_loses_the_answers_on_the_true_path_and_adds_false_ones(play):
    shop = ask("shop", when="{kind} = 'Retail'")
    result = play(KIND, SEATS, shop, kind=Fact(Is("Retail"), tap("B2B SaaS")), shop=ACME)
    assert (result.ending, result.right, result.wrong, result.missing) == ("finished", 0, 2, 1)


def test_follow_ups_are_counted_apart_from_answers(play):
    probed = {**NAME, "probe": {"ask": ["Why that name?", "Since when?"]}}
    result = play(probed, name=ACME, follow_ups=[Say("It sounded solid to us."), Skip()])
    assert (result.right, result.wrong, result.follow_ups, result.inputs) == (1, 0, 2, 4)
    assert table.row("test", [result]).split()[5:8] == ["4", "2.00", "2"]


def test_they_give_up_on_an_answer_that_is_never_understood(play):
    result = play(SITE, site=Fact(Is("https://acme.com"), "acme"))
    assert (result.ending, result.missing, result.asked_twice) == ("finished", 1, 3)


@pytest.mark.parametrize(("truth", "result"), [("logist", '["Logistics"]'), ("food", '"other": "Food"')])
def test_they_tap_a_suggestion_that_fits_or_else_use_other(claude, play, truth, result):
    claude.add(interviewer)
    played = play(NAME, INDUSTRY, name=ACME, industry=Fact(Mentions(truth), tap("Food")))
    assert played.right == 2
    assert any(result in line.partition(" -> ")[2] for line in played.transcript)


def test_they_press_retry_and_a_failed_call_counts(claude, play, settings):
    settings.JOURNEY_PRICES = {settings.JOURNEY_MODEL: {"input": 4, "output": 20}}
    claude.add(HttpError(400), Turn(record(("name", "Acme"), say="Done."), usage=Usage(1000, 100)))
    result = play(NAME, name=ACME)
    assert (result.right, result.inputs, result.model_calls, result.guided_steps) == (1, 3, 2, 0)
    assert (result.tokens, result.cost) == (1100, Decimal("0.006"))
    assert "1 of the model calls failed" in result.remarks[0]


def test_they_get_past_a_model_that_only_ever_clarifies(claude, play):
    claude.add(lambda prompt: card("clarify"))
    result = play(NAME, KIND, name=ACME, kind=RETAIL)
    assert result.ending == "finished" and result.guided_steps >= 2


def test_an_interview_that_goes_nowhere_is_wedged(claude, play, monkeypatch):
    monkeypatch.setattr(policy, "MAX_TURNS_WITHOUT_ANSWER", 1000)
    claude.add(lambda prompt: record(next="name", say="Name?"))
    result = play(NAME, name=ACME)
    assert (result.ending, result.inputs, result.missing) == ("wedged", 10, 1)


def test_a_page_with_nothing_to_answer_is_wedged(claude, play, monkeypatch):
    monkeypatch.setattr(Interviewer, "goes_on", lambda *_: False)
    claude.add(record(("name", "Acme"), say="Goodbye."))
    result = play(NAME, KIND, name=ACME, kind=RETAIL)
    assert (result.ending, result.inputs) == ("wedged", 1)


def test_a_crash_counts_even_if_retry_gets_past_it(play, monkeypatch):
    read_message = policy.read_message

    def fail_once(*arguments, **options):
        monkeypatch.setattr(policy, "read_message", read_message)
        raise KeyError("a bug")

    monkeypatch.setattr(policy, "read_message", fail_once)
    monkeypatch.setattr(
        "chat.interview.agent.Interviewer.needs_model", lambda *_: True
    )  # Only a run has Retry.
    result = play(NAME, name=ACME)
    assert (result.ending, result.right) == ("crashed", 1)
    assert "a bug" in result.remarks[0]


def test_one_unpriced_result_makes_the_total_unpriced():
    priced, unpriced = Result("a", cost=Decimal("0.25")), Result("b", "wedged")
    assert "$0.5000  2 of 2 finished" in table.total([priced, priced])
    assert "unpriced  1 of 2 finished" in table.total([priced, unpriced])
