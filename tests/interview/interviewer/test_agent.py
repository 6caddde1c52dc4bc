"""The server keeps the place, whatever the model does."""

import pytest

from chat.engine.commands import turns
from chat.engine.core.model import Usage
from chat.testing import HttpError, Stall, ToolUse, Turn
from tests.interview.questions import BUDGET, INDUSTRY, KIND, NAME, SEATS, SITE
from tests.support.interviewer import card, interviewer, record
from tests.support.talk import publish_journey


def test_the_greeting_and_first_question_need_no_run(claude, start_journey):
    talk = start_journey(NAME, greeting="Welcome.")
    assert talk.shown == ["Welcome.", "? Name?"]
    assert talk.conversation.last_run is None


def test_a_first_question_with_options_opens_as_a_card_that_the_model_accepts_as_its_own(
    claude, start_journey
):
    claude.add(interviewer)
    talk = start_journey(KIND, NAME)
    talk.tap("Retail")
    assert talk.shown == ["? Kind?", "Thanks. Name?", "? Name?"]


def test_the_server_asks_the_next_question_when_the_model_leaves_none_open(claude, start_journey):
    claude.add(record(("name", "Acme"), say="Nice."))
    talk = start_journey(NAME, SITE)
    talk.say("Acme")
    assert talk.shown[-2:] == ["Nice.", "? Site?"]
    assert talk.conversation.interview.guided == ""


def test_the_server_shows_the_card_of_a_question_that_the_model_asks_in_prose(claude, start_journey):
    claude.add(record(("name", "Acme"), next="budget", say="Now, money."))
    talk = start_journey(NAME, KIND, BUDGET)
    talk.say("Acme")
    assert talk.shown[-2:] == ["Now, money.", "? Budget?"]


@pytest.mark.parametrize("reply", [Turn("Lovely."), Turn(), card("kind"), record(next="kind", say="Good.")])
def test_a_reply_that_the_model_passes_over_goes_to_the_parser(claude, start_journey, reply):
    claude.add(reply)
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    assert talk.answers == {"name": "Acme"}
    assert [card.input["fieldName"] for card in talk.cards] == ["kind"]


@pytest.mark.parametrize(
    ("said", "reply", "answers"),
    [
        ("tell me a joke", record(next="name", say="Later. Name?"), {}),
        ("why do you ask?", "For the plan. Name?", {}),
        (
            "we are retail",
            record(("kind", "retail", "Retail"), next="name", say="And the name?"),
            {"kind": "Retail"},
        ),
        ("Acme or Apex", card("clarify"), {}),
    ],
)
def test_a_reply_that_the_model_dealt_with_is_not_taken_as_the_answer(
    claude, start_journey, said, reply, answers
):
    claude.add(reply)
    talk = start_journey(NAME, KIND)
    talk.say(said)
    assert talk.answers == answers


def test_the_model_cannot_declare_the_interview_complete(claude, start_journey):
    claude.add(record(("name", "Acme"), say="That is all, goodbye!"))
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    assert talk.conversation.interview.status == "in_progress"
    assert talk.shown[-1] == "? Kind?"


def test_a_model_that_only_makes_invalid_calls_cannot_wedge_the_interview(claude, start_journey):
    claude.add(lambda prompt: ToolUse("recordAnswers", "{broken"))
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    assert (talk.answers, talk.shown[-1]) == ({"name": "Acme"}, "? Kind?")
    assert len(claude.requests) == 3


def test_a_model_that_never_stops_is_relieved_at_the_step_limit(claude, start_journey):
    claude.add(lambda prompt: record())
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    assert (talk.answers, talk.shown[-1]) == ({"name": "Acme"}, "? Kind?")


def test_an_interview_keeps_the_version_that_it_started_on(start_journey):
    talk = start_journey(NAME, KIND)
    publish_journey({"key": "other", "question": "Something new?"})
    talk.say("Acme")
    assert talk.shown[-1] == "? Kind?"


@pytest.mark.parametrize(
    ("name", "limit"), [("JOURNEY_INTERVIEW_MODEL_CALLS", 1), ("JOURNEY_INTERVIEW_TOKENS", 50_000)]
)
def test_past_a_limit_it_goes_on_in_guided_mode(claude, start_journey, settings, name, limit):
    setattr(settings, name, limit)
    claude.add(Turn(record(("name", "Acme"), next="site", say="Site?"), usage=Usage(45_000, 100)))
    talk = start_journey(NAME, SITE, KIND)
    talk.say("Acme")
    talk.say("acme.com")
    assert talk.answers == {"name": "Acme", "site": "https://acme.com"}
    assert (talk.conversation.interview.guided, len(claude.requests)) == ("limit", 1)


def test_it_goes_on_in_guided_mode_while_the_model_is_down_and_returns_to_it(claude, start_journey):
    claude.add(lambda prompt: HttpError(529))
    talk = start_journey(NAME, SITE, KIND, BUDGET)
    talk.say("Acme")
    assert (talk.conversation.interview.guided, len(claude.requests)) == ("down", 5)
    talk.say("acme.com")
    assert len(claude.requests) == 6  # Known to be down, it gets one try and no backoff.

    claude.add(interviewer)
    talk.tap("Retail")
    assert talk.shown[-2:] == ["Got it.", "? Budget?"]
    assert talk.conversation.interview.guided == ""
    assert talk.answers == {"name": "Acme", "site": "https://acme.com", "kind": "Retail"}


def test_a_model_that_stalls_is_left_to_rest(claude, start_journey, settings):
    settings.JOURNEY_PROVIDERS["anthropic"]["stall_seconds"] = 0.05
    claude.add(lambda prompt: Stall())
    talk = start_journey(NAME, SITE, KIND)
    talk.say("Acme")
    tries = len(claude.requests)
    talk.say("acme.com")
    assert (len(claude.requests), talk.shown[-1]) == (tries, "? Kind?")


def test_a_refused_request_offers_retry_once_and_then_guided_mode_takes_over(claude, start_journey):
    claude.add(lambda prompt: HttpError(400))
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    assert (talk.ending, len(claude.requests)) == ("failed", 1)
    turns.resume(talk.visitor, talk.id)
    talk.run()
    assert (talk.answers, talk.shown[-1]) == ({"name": "Acme"}, "? Kind?")


def test_a_question_applies_only_when_its_condition_holds(start_journey):
    for pick, next_question, total in [("B2B SaaS", "? Seats?", 3), ("Retail", "? Name?", 2)]:
        talk = start_journey(KIND, SEATS, NAME)
        talk.tap(pick)
        assert talk.shown[-1] == next_question
        assert len(talk.sheet.rows) == total


def test_at_the_quick_pace_only_typing_and_suggestions_need_the_model(claude, start_journey):
    claude.add(interviewer)
    talk = start_journey(KIND, BUDGET, INDUSTRY, {**KIND, "key": "again"}, pace="quick")
    talk.tap("Retail")
    assert (talk.shown[-1], len(claude.requests)) == ("? Budget?", 0)
    talk.tap("Over $1,000")
    assert len(claude.requests) == 1
    talk.tap(other="Shipping")
    assert len(claude.requests) == 2
    assert talk.conversation.interview.guided == ""


def test_at_the_quick_pace_a_tap_needs_no_model_and_no_run_whatever_comes_next(claude, start_journey):
    claude.add(interviewer)
    talk = start_journey(KIND, {"key": "story", "question": "What happened?"}, BUDGET, pace="quick")

    talk.answer("Retail")
    assert (talk.shown[-1], talk.conversation.runs.count()) == ("? What happened?", 0)

    talk.say("It broke")  # The model joins a transcript that the stand-in finds valid.
    assert (talk.answers["story"], len(claude.requests)) == ("It broke", 1)
