"""The journey asks what the Typeform would, by the word of a separate interpreter."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.interview.answers.simulation import simulate
from tests.interview.definitions.typeform.generator import Generator, answers_to
from tests.interview.definitions.typeform.interpreter import OTHER, Play, flattened, inner
from tests.interview.definitions.typeform.parts import Imported
from tests.support.sheets import SKIPPED, TODAY, sheet


def by_label(question, answer):
    labels = {choice["ref"]: choice["label"] for choice in question.get("properties", {}).get("choices", [])}
    if isinstance(answer, list):
        return [by_label(question, pick) for pick in answer]
    return labels[answer] if labels and answer != OTHER else answer


def as_exported(typeform, journey, answers):
    """Returns the answers by key, as `simulate` takes them."""
    keys = {item.source_id: key for key, item in journey.items.items()}
    values = {}
    for question in flattened(typeform["fields"]):
        key = keys.get(question["ref"])
        if key and question["ref"] in answers:
            values[key] = by_label(question, answers[question["ref"]])
        elif key and journey.items[key].type == "matrix":
            rows = [row for row in inner(question) if row["ref"] in answers]
            values[key] = {row["title"]: by_label(row, answers[row["ref"]]) for row in rows}
    return values


def assert_same_play(typeform, journey, answers, hidden):
    expected = Play(typeform, answers, hidden)
    values = as_exported(typeform, journey, answers)
    result = simulate(journey.spec, values | hidden, TODAY)

    def as_shown(ref):
        parent = expected.parents.get(ref, {})
        return parent["ref"] if parent.get("type") == "matrix" else ref

    shown = [
        ref
        for ref in dict.fromkeys(map(as_shown, expected.shown))
        if expected.fields[ref]["type"] != "payment"
    ]
    assert result["refused"] == {}
    asked = [journey.items[key].source_id for key in result["asked"]]
    assert asked == [ref for ref in shown if expected.fields[ref]["type"] != "statement"]
    assert (
        journey.items[result["ending"]].source_id if result["ending"] else "default_tys"
    ) == expected.ending
    variables = {
        name: value if isinstance(value, str) else pytest.approx(float(value), abs=1e-6)
        for name, value in expected.variables.items()
    }
    assert result["computed"] == variables
    assert_same_words(expected, shown, journey, {key: values.get(key) for key in result["asked"]}, hidden)


def assert_same_words(expected, shown, journey, values, hidden):
    """Checks what `simulate` does not print: the notices, and the variables that are recalled."""
    stored = {
        key: journey.items[key].load(value).value if value not in (None, {}) else SKIPPED
        for key, value in values.items()
    }
    walked = sheet(journey.spec, stored, hidden)
    notices = {
        passage.item.source_id: passage.item.text
        for passage in walked.walk.passages
        if passage.item.type == "notice"
    }
    words = notices | {row.question.source_id: row.question.question for row in walked.rows}
    assert words.keys() == set(shown)
    for ref in [ref for ref in shown if "{{var:" in expected.fields[ref]["title"]]:
        assert as_values(words[ref].replace("\\", "")) == as_values(expected.titles[ref])


def as_values(words):
    return [
        pytest.approx(float(word), abs=1e-3) if re.fullmatch(r"-?[\d.]+", word) else word
        for word in words.split()
    ]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.randoms(use_true_random=True))
def test_a_journey_asks_ends_and_scores_as_its_typeform_does(random):
    typeform = Generator(random).form()

    journey = Imported(typeform)

    assert [loss for loss in journey.losses if "is left out" not in loss or "rule" in loss] == []
    for _ in range(8):
        assert_same_play(typeform, journey, *answers_to(typeform, random))
