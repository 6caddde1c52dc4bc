import pytest

from chat.interview.evaluation.manners import MANNERS
from chat.interview.evaluation.script import Declined, Enter, Same, Say, Slip
from chat.interview.evaluation.truths import Truths
from chat.interview.models import Answer
from tests.support.sheets import TODAY, ask, journey

OFTEN = ask("often", "choice", options=["Every day", "Every week", "Never"])
SEATS = ask("seats", "number", min=1000, max=9000)


def facts(manner, questions, values, seed=1):
    return MANNERS[manner](Truths(journey(*questions), values, str(seed), TODAY)).respondent().facts


def test_the_terse_abbreviate_then_type_plainly_then_use_the_control():
    made = facts("terse", [OFTEN, SEATS], {"often": "Every week", "seats": 5000})
    assert made["often"].lines == [Say("week"), Say("Every week"), Enter("Every week")]
    assert made["seats"].lines[0] == Say("5k")


def test_the_rambling_bury_the_truth_and_sometimes_another_option():
    stories = [
        facts("rambling", [OFTEN], {"often": "Never"}, seed)["often"].lines[0].text for seed in range(10)
    ]
    assert all("Never" in story and len(story) > 60 for story in stories)
    assert {"Every" in story for story in stories} == {True, False}


def test_the_evasive_always_dodge_and_decline_only_what_nothing_depends_on():
    questions = [OFTEN, {**SEATS, "when": "{often} = 'Never'"}]
    made = [facts("evasive", questions, {"often": "Never", "seats": 5000}, seed) for seed in range(20)]
    assert not any(fact.lines[0].answers for one in made for fact in one.values())
    assert {type(one["often"].truth) for one in made} == {Same}
    assert {type(one["seats"].truth) for one in made} == {Same, Declined}


def test_the_contradicting_correct_at_once_a_question_later_or_at_the_review():
    lines = [
        facts("contradicting", [OFTEN], {"often": "Never"}, seed)["often"].lines[0] for seed in range(20)
    ]
    slips = [line for line in lines if isinstance(line, Slip)]
    at_once = [line.text for line in lines if isinstance(line, Say)]
    assert at_once and all(text.startswith("Every") and text.endswith("Never") for text in at_once)
    assert {slip.waits_for_review for slip in slips} == {True, False}
    assert all(slip.line != Enter("Never") and slip.correction.endswith("Never") for slip in slips)


@pytest.mark.parametrize(
    ("question", "truth", "right", "wrong"),
    [
        (ask("q"), "Blue Harbour", "blue harbour.", "Well, Blue Harbour"),
        (ask("q", "long_text"), "It was late.", "Oh dear, it was late, again", "It was"),
        (ask("q", "choice", multi=True, options=["A", "B", "C"]), ["A", "B"], ["B", "A"], ["A", "B", "C"]),
        (ask("q", "choice", options=["A", "B"]), "A", "A", {"other": "A"}),
        (ask("q", "choice", options=["A", "B"], suggest=True), "A", {"other": "a"}, "B"),
        (ask("q", "ranking", options=["A", "B"]), ["A", "B"], ["A", "B"], ["B", "A"]),
        (ask("q", "number"), 5, 5.0, 50),
    ],
)
def test_an_answer_is_marked_by_the_rules_of_its_question(question, truth, right, wrong):
    [loaded] = journey(question).questions
    marks = [
        Same(loaded, truth).holds(Answer(state="answered", value=value), loaded.show(value))
        for value in (right, wrong)
    ]
    assert marks == [True, False]
