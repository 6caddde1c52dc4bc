import csv
import io

import pytest

from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.journey_file import write_journey
from chat.interview.definitions.validation import as_document, check, in_language
from chat.interview.outbound.exports import export_csv
from chat.interview.outbound.payload import describe
from chat.interview.outbound.selection import Selection
from chat.interview.respondent import commands
from chat.testing import Prompt, Turn
from tests.interview.interviewer.dialogue import Dialogue
from tests.support.interviewer import card, record
from tests.support.sheets import ask

PROBE = {"goal": "What went wrong", "max": 2, "ask": ["What happened?", "When was that?", "And then?"]}
VISIT = ask("visit", "long_text", question="How was your visit?", probe=PROBE)
AGE = ask("age", "number")


def follow_up(number, question, **more):
    return card(f"visit~{number}", question, (), **more)


def follow_ups(talk, key="visit"):
    given = describe(talk.conversation.interview)["answers"][key]["follow_ups"]
    return [(one["question"], one["said"]) for one in given]


def test_guided_mode_asks_the_written_ones_in_order_up_to_the_most(start_journey):
    talk = start_journey(VISIT, AGE)
    talk.say("It was bad")
    assert talk.shown[-1] == "? What happened?"
    talk.say("I waited two hours")
    talk.answer(text="On Monday")
    talk.run()
    assert talk.cards[0].input["fieldName"] == "age"
    assert talk.answers == {"visit": "It was bad"}
    assert follow_ups(talk) == [("What happened?", "I waited two hours"), ("When was that?", "On Monday")]
    assert talk.sheet.progress == (1, 2)


def test_each_can_be_skipped_and_the_review_waits_for_the_last(start_journey):
    talk = start_journey(VISIT)
    talk.say("It was bad")
    talk.answer(skip="on")
    talk.run()
    assert (talk.shown[-1], talk.conversation.interview.status) == ("? When was that?", "in_progress")
    talk.say("skip")
    assert (follow_ups(talk), talk.conversation.interview.status) == ([], "review")
    assert [row.path for row in talk.sheet.settled] == ["visit"]


@pytest.mark.parametrize("question", [{**VISIT, "required": False}, {**VISIT, "probe": {"goal": "Why"}}])
def test_a_skipped_answer_or_a_probe_with_no_words_has_none_in_guided_mode(question):
    dialogue = Dialogue(question, AGE).say("It was bad" if question.get("required", True) else "skip")
    assert dialogue.next.path == "age"


def test_an_edit_keeps_them_and_asks_no_more_but_undo_takes_them_back(start_journey):
    talk = start_journey({**VISIT, "probe": {"ask": ["Why?"]}}, AGE)
    talk.say("It was bad")
    talk.say("The queue")
    talk.correct("visit~1", text="The long wait")
    assert follow_ups(talk) == [("Why?", "The long wait")]
    talk.undo("visit")
    assert not talk.conversation.interview.answers.exists()
    talk.say("It was fine")
    talk.say("Kind staff")
    talk.correct("visit", text="It was good")
    assert (follow_ups(talk), talk.cards[0].input["fieldName"]) == ([("Why?", "Kind staff")], "age")


def test_each_entry_of_a_repeat_has_its_own_until_it_is_removed(start_journey):
    name = ask("name", probe={"ask": ["What for?"]})
    talk = start_journey(ask("medicines", "group", repeat={"max": 2}, questions=[name]))
    for text in ["yes", "Aspirin", "My heart", "yes", "Ibuprofen", "My knee"]:
        talk.say(text)
    commands.remove_entry(talk.visitor, talk.id, key="medicines[0]")
    assert talk.answers["medicines"] == [
        {"name": "Ibuprofen", "(follow_ups)": {"name": [{"question": "What for?", "said": "My knee"}]}}
    ]
    assert not talk.conversation.interview.answers.filter(said="My heart").exists()


def test_the_csv_has_a_column_for_them(start_journey):
    talk = start_journey(VISIT)
    talk.say("It was bad")
    talk.say("The queue")
    journey = talk.conversation.interview.journey
    text = "".join(export_csv(Selection(journey, journey.interviews.all())))
    [row] = csv.DictReader(io.StringIO(text))
    assert row["visit.(follow_ups)"] == '[{"question": "What happened?", "said": "The queue"}]'


def test_the_model_words_them_and_stops_when_it_has_enough(claude, start_journey):
    claude.add(
        record(("visit", "It was bad"), next="visit~1", say="What made it bad?"),
        record(("visit~1", "two hours"), next="age", say="Thanks. Your age?"),
    )
    talk = start_journey(VISIT, AGE)
    talk.say("It was bad")
    talk.say("I waited two hours")
    assert follow_ups(talk) == [("What made it bad?", "I waited two hours")]
    assert (talk.cards[0].input["fieldName"], len(claude.requests)) == ("age", 2)
    assert "What went wrong" in Prompt.from_body(claude.requests[0]).instructions
    assert list(talk.conversation.interview.follow_ups) == ["visit~1"]


def test_a_tap_can_be_followed_up_and_the_review_comes_when_the_model_has_no_question(claude, start_journey):
    claude.add(record(next="visit~1", say="I see. Why a two?"), record(("visit~1", "Rude"), say="Thank you."))
    talk = start_journey(ask("visit", "scale", probe={"goal": "Why"}), pace="quick")
    talk.tap("2")
    assert talk.conversation.interview.status == "in_progress"
    talk.say("Rude staff")
    assert (follow_ups(talk), talk.conversation.interview.status) == (
        [("Why a two?", "Rude staff")],
        "review",
    )


def test_a_reply_recorded_under_the_question_does_not_replace_its_answer(claude, start_journey):
    claude.add(
        record(("visit", "It was bad"), next="visit~1", say="Why?"),
        record(("visit", "The queue"), next="age", say="Age?"),
    )
    talk = start_journey(VISIT, AGE)
    talk.say("It was bad")
    talk.say("The queue")
    assert (talk.answers, follow_ups(talk)) == ({"visit": "It was bad"}, [("Why?", "The queue")])


def test_one_that_is_declined_is_the_last(claude, start_journey):
    claude.add(record(("visit", "Bad"), next="visit~1", say="Why?"), follow_up(2, "Really?"))
    claude.add(record(next="age", say="Age?"))
    talk = start_journey(VISIT, AGE)
    talk.say("Bad")
    talk.answer(skip="on")
    talk.run()
    assert "Really?" not in talk.html and talk.cards[0].input["fieldName"] == "age"


ONE_MORE = {
    "the next number": lambda number: follow_up(number, f"Why {number}?"),
    "the same number": lambda number: follow_up(1, f"Why {number}?"),
    "in its reply": lambda number: record(next=f"visit~{number}", say=f"Why {number}?"),
    "naming no question": lambda number: record(say=f"Why {number}?"),
    "in prose": lambda number: f"Why {number}?",
    "to clarify": lambda number: card("clarify", f"Why {number}?"),
    "as the question again": lambda number: card("visit", f"Why {number}?", ()),
}


@pytest.mark.parametrize("records", [True, False])
@pytest.mark.parametrize("way", ONE_MORE)
def test_a_model_that_never_stops_cannot_pass_the_most(claude, start_journey, way, records):
    talk, turn = start_journey(VISIT, AGE), 0

    def model(prompt):
        key = f"visit~{turn - 1}" if turn > 1 else "visit"
        answers = [(key, text) for text in prompt.said]
        if turn == 1:
            return record(*answers, next="visit~1", say="Why 1?")
        return Turn(*([record(*answers)] if answers and records else []), ONE_MORE[way](turn))

    claude.add(model)
    while talk.cards[0].input["fieldName"] != "age":
        turn += 1
        assert turn <= 3
        talk.say(f"It was bad for reason number {turn}")
    assert talk.answers == {"visit": "It was bad for reason number 1"}
    assert 1 <= len(follow_ups(talk)) <= 2
    assert "Why 3" not in talk.html


@pytest.mark.parametrize("words", ["Why? And when?", "x" * 300 + "?"])
def test_a_follow_up_is_one_short_question(claude, start_journey, words):
    claude.add(record(("visit", "Bad"), next="visit~1", say=words), follow_up(1, "Why?"))
    talk = start_journey(VISIT)
    talk.say("Bad")
    assert talk.cards[0].input["question"] == "Why?" and words not in talk.html


def test_written_ones_are_translated_and_written_back_as_they_came():
    probe = {"ask": ["Why?", {"en": "When?", "es": "¿Cuándo?"}]}
    spec = check({"slug": "a", "title": "A", "language": "en", "questions": [ask("visit", probe=probe)]})
    assert [one.question for one in in_language(spec, "es").questions[0].probe.ask] == ["Why?", "¿Cuándo?"]
    assert '"ask": [\n          "Why?",' in write_journey(as_document(spec))
    assert check(as_document(spec)) == spec


@pytest.mark.parametrize(
    ("probe", "problem"),
    [({}, "Say what you want"), ({"ask": ["Why {age}?"]}, "piped"), ({"goal": "Why", "max": 11}, "10")],
)
def test_a_probe_with_a_mistake_is_refused(probe, problem):
    with pytest.raises(InvalidJourney, match=problem):
        check({"slug": "a", "title": "A", "questions": [AGE, ask("visit", probe=probe)]})


def test_a_receipt_has_no_colon_after_a_question_mark(start_journey):
    talk = start_journey(VISIT, AGE)
    talk.say("It was bad")
    talk.say("Nobody came")
    assert "Visit: <b>" in talk.html and "Visit · What happened? <b>" in talk.html


def test_declining_one_ends_them_even_if_the_model_records_it_as_a_reply(claude, start_journey):
    talk = start_journey(VISIT, AGE)
    claude.add(record(("visit", "It was bad"), next="visit~1", say="Why?"))
    talk.say("It was bad")
    claude.add(record(("visit~1", "rather not say"), next="visit~2", say="Do tell?"), card("age", "Age?", ()))
    talk.say("rather not say")
    assert follow_ups(talk) == [] and "Do tell?" not in talk.html
