import re
from random import Random

import pytest

from chat.conversations import Refusal
from chat.interview.evaluation.truths import Truths, longest_truths
from chat.interview.question_types.base import samples
from tests.interview.forms import CLINIC, EVERY_TYPE
from tests.support.sheets import TODAY, ask, journey, sheet


def values_of(truths):
    return {row.path: row.answer.value for row in truths.rows}


def made_up(spec, seeds=20):
    return [values_of(Truths(spec, None, str(seed), TODAY)) for seed in range(seeds)]


@pytest.mark.parametrize("questions", [EVERY_TYPE, CLINIC])
def test_made_up_answers_complete_the_journey(questions):
    spec = journey(*questions, hidden=["patient_id"])
    for values in made_up(spec, 8):
        assert None not in values.values()
        assert sheet(spec, values).is_complete
        assert [row.path for row in sheet(spec, values).rows] == list(values)


def test_the_seed_decides_them():
    spec = journey(*EVERY_TYPE)
    first, second = made_up(spec, 2)
    assert [first, second] == made_up(spec, 2)
    assert first != second


def test_they_pass_checks_that_a_sample_would_not():
    spec = journey(
        ask("year", "number", check="{year} >= 1990 and {year} <= 1991"),
        ask("start", "date"),
        ask("end", "date", check="{end} = {start}"),
        ask("share", "number", min=0.25, max=0.5),
        ask("essay", "long_text", min_length=300, max_length=300),
    )
    for values in made_up(spec, 5):
        assert values["year"] in (1990, 1991) and values["end"] == values["start"]
        assert 0.25 <= values["share"] <= 0.5 and len(values["essay"]) == 300


def test_they_go_both_ways_at_a_condition_and_into_repeats():
    spec = journey(
        ask("income", "number"),
        ask("adviser", when="{income} > 50000"),
        ask("pets", "group", repeat={}, questions=[ask("kind")]),
    )
    sets = made_up(spec)
    assert {"adviser" in values for values in sets} == {True, False}
    assert {sum(path.endswith(".kind") for path in values) for values in sets} == {0, 1, 2}


def test_the_longest_walk_gets_past_a_screening_question():
    end = {"key": "sorry", "type": "ending", "when": "{adult} = false", "text": "Sorry."}
    spec = journey(ask("adult", "yes_no"), end, ask("town"))
    assert all("town" in values_of(longest_truths(spec, str(seed), TODAY)) for seed in range(5))


def test_a_check_that_nothing_passes_is_named():
    truths = Truths(journey(ask("odd", "number", check="{odd} * 0 = 1"), ask("town")), None, "1", TODAY)
    assert (truths.unanswerable, truths.made_up) == (["odd"], ["town"])


def test_given_answers_are_kept_and_only_required_gaps_are_filled():
    spec = journey(
        ask("town"),
        ask("age", "number"),
        ask("note", required=False),
        ask("pets", "group", repeat={}, questions=[ask("kind")]),
        hidden=["ref"],
    )
    truths = Truths(spec, {"age": 40, "pets": [{"kind": "Cat"}], "ref": 7}, "1", TODAY)
    values = values_of(truths)
    assert values.pop("town") and (truths.made_up, truths.hidden) == (["town"], {"ref": "7"})
    assert values == {"age": 40, "note": None, "pets[0]": True, "pets[0].kind": "Cat", "pets[1]": False}


def test_a_given_answer_that_the_journey_refuses_is_an_error():
    with pytest.raises(Refusal, match="age: It must be no more than 120"):
        Truths(journey(ask("age", "number", max=120)), {"age": 200}, "1", TODAY)


@pytest.mark.parametrize("pattern", [r"^[A-Z]{2}\d{2,4}(-\w+)?$", r"(GB|IE)[^a-z\s]{3}\.\S\D.", r"[à-ü]+?"])
def test_text_is_made_to_match_a_pattern(pattern):
    assert all(re.fullmatch(pattern, samples.text_matching(Random(seed), pattern)) for seed in range(20))


def test_a_pattern_that_python_cannot_parse_gives_no_text():
    assert samples.text_matching(Random(1), r"\p{Greek}+") == ""
