"""The server alone decides what applies, whoever asks the questions."""

import json

import pytest

from chat.engine.errors import Refusal
from chat.interview.outbound.payload import describe
from chat.interview.respondent import commands
from chat.testing import Turn
from tests.interview.forms import CLINIC
from tests.support.interviewer import card, interviewer, record
from tests.support.sheets import ask

NOTICE = {"key": "fee", "type": "notice", "text": "A visit costs {age} coins."}
ADULT = ["40", "Often", "5", "A fall", "None of these"]


@pytest.fixture(params=["guided", "model", "model that only chats"])
def mode(request):
    if request.param != "guided":
        request.getfixturevalue("claude").add(interviewer if request.param == "model" else lambda _: "I see.")


@pytest.fixture
def clinic(start_journey):
    return lambda: start_journey(*CLINIC, format=2, hidden=["patient_id"])


def asked(talk):
    shown = [call for call in talk.calls if call.interactive and call.cause in ("", "typed-past")]
    return [call.input["fieldName"] for call in shown]


def notices(talk):
    shown = [part for call in talk.calls for part in (call.input, call.output) if isinstance(part, dict)]
    return [notice.get("text") or notice["heading"] for part in shown for notice in part.get("notices", ())]


def confirm(talk):
    commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)


def test_typing_goes_through_conditions_and_a_repeat(mode, clinic):
    talk = clinic()
    for reply in [*ADULT, "yes", "Aspirin", "yes", "Insulin", "no"]:
        talk.say(reply)

    entries = ["medicines[0]", "medicines[0].name", "medicines[1]", "medicines[1].name", "medicines[2]"]
    assert asked(talk) == ["age", "sleep", "pain", "story", "allergies", *entries]
    assert "? You said 5. How did it start?" in talk.shown
    assert notices(talk) == ["In an emergency, call **112**."]
    assert talk.answers == {
        "age": 40,
        "sleep": "often",
        "pain": 5,
        "risk": 7,
        "story": "A fall",
        "allergies": ["none"],
        "medicines": [{"name": "Aspirin"}, {"name": "Insulin"}],
    }


def test_a_value_past_a_limit_is_not_stored_and_the_limit_is_said(mode, clinic):
    talk = clinic()
    for reply in ["40", "Often", "47"]:
        talk.say(reply)

    assert "pain" not in talk.answers
    assert (talk.shown[-2:], len(talk.cards)) == (["It must be from 0 to 10.", "? Pain?"], 1)


def test_an_ending_stops_the_questions(mode, clinic):
    talk = clinic()
    talk.say("12")

    assert (asked(talk), talk.cards, talk.conversation.interview.status) == (["age"], [], "review")


def test_the_model_cannot_record_or_ask_past_an_ending(claude, clinic):
    talk = clinic()
    claude.add(
        Turn(record(("age", "12"), ("pain", "9"), next="sleep", say="And your sleep?"), card("sleep")),
        record(next="pain", say="And the pain?"),
        card("allergies"),
        "Goodbye.",
    )
    talk.say("12, and the pain is 9")

    assert (talk.answers, talk.cards, asked(talk)) == ({"age": 12}, [], ["age"])
    assert not any("And " in line for line in talk.shown)


@pytest.mark.parametrize("last", [[], [ask("town")]], ids=["at the end", "before a question"])
def test_a_model_that_takes_several_answers_at_once_cannot_skip_a_notice(claude, start_journey, last):
    talk = start_journey(ask("age", "number"), NOTICE, ask("name"), *last)
    claude.add(record(("age", "40"), ("name", "Al"), say="Thanks."))
    talk.say("Al, 40")

    assert notices(talk) == ["A visit costs 40 coins."]


def test_the_model_cannot_ask_ahead_of_a_question_that_may_apply(claude, start_journey):
    talk = start_journey(ask("age", "number"), ask("job", when="{age} > 16"), ask("town"))
    claude.add(Turn(record(("age", "40")), card("town", "Town?", ())), interviewer)
    talk.say("40")

    assert asked(talk) == ["age", "job"]


def test_naming_several_entries_at_once_opens_them(claude, clinic):
    claude.add(interviewer)
    talk = clinic()
    for reply in ADULT:
        talk.say(reply)
    claude.add(record(("medicines[1].name", "insulin"), ("medicines[0].name", "aspirin"), say="Noted."))
    talk.say("aspirin and insulin")

    assert talk.answers["medicines"] == [{"name": "aspirin"}, {"name": "insulin"}]
    assert talk.shown[-1] == "? Another medicine?"


def test_the_model_cannot_consent_for_the_person(claude, start_journey):
    talk = start_journey(ask("name"), ask("terms", "consent", required=False))
    claude.add(record(("name", "Al"), ("terms", "Al", True)), card("terms", "Terms?", ()))
    talk.say("Al")
    assert "terms" not in talk.answers

    claude.add(record(("terms", "agree", True), say="Thanks."))
    talk.say("I don't agree")
    assert talk.answers["terms"] is False


def test_a_long_list_is_never_sent_whole(claude, start_journey):
    towns = [{"value": f"t{number}", "label": f"Town {number}"} for number in range(10_000)]
    claude.add(interviewer)
    talk = start_journey(
        ask("name"), ask("town", "choice", options=towns), ask("next", "choice", options=towns)
    )
    talk.say("Al")
    talk.tap("t7000")
    talk.say("town 9999")

    assert (talk.answers["town"], talk.answers["next"]) == ("t7000", "t9999")
    assert max(json.dumps(request).count("Town ") for request in claude.requests) < 20


def test_a_note_lists_only_the_next_few_of_a_thousand_questions(claude, start_journey):
    claude.add(interviewer)
    talk = start_journey(*(ask(f"q{number}") for number in range(1000)))
    talk.say("Al")

    assert len(claude.prompts[0].notes[0]) < 400
    assert talk.sheet.progress == (1, 1000)


def test_a_card_refuses_what_breaks_a_limit_and_stays_open(clinic):
    talk = clinic()
    with pytest.raises(Refusal, match="from 0 to 120"):
        talk.tap(text="470")
    for _ in range(2):  # A double click.
        talk.answer(card=talk.calls[0], text="47")

    assert talk.answers == {"age": 47}


def test_an_open_card_is_drawn_again_when_an_edit_changes_its_words(clinic):
    talk = clinic()
    for reply in ADULT[:3]:
        talk.say(reply)
    talk.correct("pain", selected="9")
    talk.run()

    assert [call.input["question"] for call in talk.cards] == ["You said 9. How did it start?"]


def test_an_entry_is_edited_removed_and_added(clinic):
    talk = clinic()
    for reply in [*ADULT, "yes", "A", "yes", "B", "yes", "C"]:
        talk.say(reply)
    talk.correct("medicines[2].name", text="D")
    for _ in range(2):
        commands.remove_entry(talk.visitor, talk.id, key="medicines[0]")

    assert (talk.answers["medicines"], talk.sheet.is_complete) == ([{"name": "B"}, {"name": "D"}], True)
    assert not talk.conversation.interview.answers.filter(history__value="A").exists()

    talk.correct("medicines[3]", selected="Yes")
    talk.run()
    talk.say("E")
    assert talk.answers["medicines"] == [{"name": "B"}, {"name": "D"}, {"name": "E"}]


def test_the_last_entry_that_is_needed_cannot_be_removed(start_journey):
    talk = start_journey(ask("kids", "group", repeat={"min": 1}, questions=[ask("name")]))
    talk.say("Al")

    with pytest.raises(Refusal, match="at least 1"):
        commands.remove_entry(talk.visitor, talk.id, key="kids[0]")


@pytest.mark.parametrize(("required", "status"), [(True, "in_progress"), (False, "completed")])
def test_a_change_after_confirm_reopens_the_interview_for_a_required_question(
    start_journey, required, status
):
    seats = ask("seats", "number", when="{plan} = 'Large'", required=required)
    talk = start_journey(ask("plan", "choice", options=["Small", "Large"]), seats)
    talk.tap("Small")
    confirm(talk)
    talk.say("Plan: Large")

    interview = talk.conversation.interview
    assert (interview.status, bool(interview.completed_at), talk.shown[-1]) == (
        status,
        not required,
        "? Seats?",
    )
    talk.say("12")
    confirm(talk)
    assert (talk.conversation.interview.status, talk.answers["seats"]) == ("completed", 12)


@pytest.mark.parametrize(("waits_for_it", "status"), [(True, "in_progress"), (False, "completed")])
def test_an_optional_question_after_confirm_reopens_only_if_logic_waits(start_journey, waits_for_it, status):
    total = [{"key": "total", "type": "computed", "value": "sum({seats})"}] if waits_for_it else []
    seats = ask("seats", "number", required=False, when="{big}")
    talk = start_journey(ask("big", "yes_no"), seats, *total, {"key": "bye", "type": "ending", "text": "Bye"})
    talk.tap("No")
    commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)

    talk.correct("big", selected="Yes")

    exported = describe(talk.conversation.interview)
    assert (exported["status"], exported["ending"]) == (status, None if waits_for_it else "bye")


@pytest.mark.parametrize(("fields", "value"), [({}, 0), ({"by": "value"}, 1)])
def test_a_program_posts_a_label_and_the_page_a_value(start_journey, fields, value):
    talk = start_journey(ask("n", "choice", options=[{"value": n, "label": str(n + 1)} for n in range(3)]))
    talk.tap("1", **fields)

    assert talk.answers == {"n": value}
