import json

import pytest

from chat.engine.errors import Refusal
from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.publishing import document_of
from chat.interview.definitions.validation import as_document, check
from tests.interview.forms import CLINIC, EVERY_TYPE
from tests.support.sheets import ask, journey, sheet
from tests.support.talk import publish_journey


def computed(key, value):
    return {"key": key, "type": "computed", "value": value}


def nested(depth):
    return ask(f"g{depth}", "group", questions=[nested(depth - 1)]) if depth else ask("a")


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        (
            [computed("a", "{b} + 1"), computed("b", "{c}"), computed("c", "{a}")],
            r"\(a\), value: .*cycle.*a → b → c → a",
        ),
        ([ask("a", "number", when="{c} > 1"), computed("c", "{a} * 2")], r"\(a\), when: .*cycle.*a → c → a"),
        ([ask("a", when="{a} = 'x'")], "cycle.*a → a"),
        (
            [ask("g", "group", repeat={}, questions=[ask("a", when="count({g}) > 1")])],
            r"\(a\), when: .*cycle",
        ),
        ([ask("a", when="{b} = 'x'"), ask("b")], r"\(a\), when: “b” is not known by this point"),
        (
            [ask("a", when="{c} > 1"), ask("b", "number"), computed("c", "{b}")],
            "“c” is not known by this point",
        ),
        ([ask("g", "group", when="{a} = 'x'", questions=[ask("a")])], r"\(g\), when: “a” is not known"),
        ([ask("a", question="Hi {nam}"), ask("name")], r"\(a\), question: There is no.*double them"),
        ([ask("a", question="Hi {name}"), ask("name")], "“name” is not known by this point"),
        ([ask("a", "number"), ask("b", when="{a}")], r"\(b\), when: Type mismatch"),
        ([ask("a", when="{a} >")], r"\(a\), when: The expression ends too soon"),
        ([ask("a", "number", check="{a} > 'x'")], r"\(a\), check: Type mismatch"),
        ([ask("a", "choice", options=["x", "y"], filter="option.land = 'x'")], "No option has “land”"),
        ([ask("g", "group", questions=[ask("a")]), ask("a")], "An earlier question has the key “a”"),
        (
            [ask("g", "group", questions=[ask("a", "number", min="few")])],
            r"\(g\), questions, number 1 \(a\), min",
        ),
        ([ask("a", "number", min=5, max=1)], "no answer could meet both"),
        ([ask("a", "number", max=5, default=9)], "default: It must be no more than 5"),
        ([ask("a", "number", max=5, options=["1", "9"])], "options: 9: It must be no more than 5"),
        ([ask("a", pattern="(?=x)")], "not a regular expression"),
        ([ask("a", pattern="x)|(y")], "not a regular expression"),
        ([ask("a", "scale", min=1, max=1)], "2 to 101 points"),
        ([ask("a", "date", min="soon")], "like 2027-03-04"),
        ([ask("a", "money", currency="DOLLARS")], "such as USD"),
        ([ask("a", "consent", default=True)], "cannot have a default"),
        (
            [ask("a", "choice", options=[{"value": "x", "label": "A"}, {"value": "X", "label": "B"}])],
            "are the same",
        ),
        ([ask("a", image="https://example.org/a.png")], "nothing from another site"),
        ([ask("a", image="//example.org/a.png")], "nothing from another site"),
        ([ask("a", image="data:image/svg+xml;base64,PHN2Zy8+")], "nothing from another site"),
        (
            [ask("a"), {"key": "e", "type": "ending", "redirect": "https://{a}/"}],
            "Answers can follow its host",
        ),
        ([{"key": "e", "type": "ending", "redirect": "javascript:alert(1)"}], "Write an address like"),
        ([ask(f"q{n}") for n in range(1001)], "1,001 questions, and the limit is 1,000"),
        ([ask("a", "choice", options=[str(n) for n in range(10_001)])], "up to 10,000"),
        ([nested(6)], "nested 6 deep, and the limit is 5"),
        (
            [
                ask(
                    "g",
                    "group",
                    repeat={"min": 99, "max": 99},
                    questions=[ask("h", "group", repeat={"min": 99, "max": 99}, questions=[ask("a")])],
                )
            ],
            "fewest entries",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_at_its_question(questions, cause):
    with pytest.raises(InvalidJourney, match=cause):
        journey(*questions)


def test_a_mistake_in_a_computed_value_is_not_blamed_on_those_that_use_it():
    with pytest.raises(InvalidJourney) as raised:
        journey(computed("a", "{nothing}"), ask("b", when="{a} > 1"))

    assert len(raised.value.found) == 1


def test_a_hidden_value_needs_a_key_of_its_own():
    with pytest.raises(InvalidJourney, match="hidden, number 1: Something else has the key"):
        journey(ask("a"), hidden=["a"])


@pytest.mark.parametrize(
    ("declared", "question", "format", "asked"),
    [
        (2, ask("b"), 1, "B?"),
        (1, ask("b", question="Is {a} ok?"), 1, "Is {a} ok?"),
        (2, ask("b", question="Is {a} ok?"), 2, "Is Acme ok?"),
        (1, ask("b", question="Is {a} ok?", max_length=9), 2, "Is Acme ok?"),
        (1, ask("b", when="true"), 2, "B?"),
    ],
)
def test_a_journey_is_in_format_1_unless_it_uses_something_new(declared, question, format, asked):
    spec = journey(ask("a"), question, format=declared)

    assert (spec.format, sheet(spec, {"a": "Acme"}).row("b").question.question) == (format, asked)


@pytest.mark.parametrize("questions", [CLINIC, EVERY_TYPE], ids=["clinic", "every type"])
def test_a_published_journey_exports_as_it_was_written_and_imports_as_the_same_version(db, questions):
    version = publish_journey(*questions, format=2, hidden=["patient_id"])
    exported = document_of(version)

    assert exported == as_document(check(exported)) == as_document(journey(*questions, hidden=["patient_id"]))
    assert publish_journey(*exported["questions"], format=2, hidden=["patient_id"]) == version


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ({"total_items": 0, "items": []}, "Typeform’s responses"),
        ([{"id": 1}], "a JSON list"),
        ({"name": "left-pad"}, "no kind that Journey knows"),
        (b"PK\x03\x04", "a spreadsheet"),
        (b"<html>", "HTML or XML"),
        (b" " * 10_000_001, "limit of 10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_refused_by_name(content, name):
    with pytest.raises(Refusal, match=name):
        read_form(content if isinstance(content, bytes) else json.dumps(content).encode())
