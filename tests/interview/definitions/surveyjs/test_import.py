import contextlib
import copy
from random import Random

import pytest

from chat.conversations import Refusal
from tests.interview.definitions.surveyjs.generator import Generator
from tests.interview.definitions.surveyjs.parts import imported, pages, question, read
from tests.interview.definitions.surveyjs.test_same_routing import GARDEN


def test_an_old_survey_is_told_from_a_journey_file():
    old, _ = read({"title": "Old", "questions": [question("age", "comment")]})
    own, _ = read({"slug": "own", "title": "Own", "questions": [{"key": "age", "question": "Age?"}]})

    assert [(one.type, one.source_id) for one in old.questions] == [("long_text", "age")]
    assert own.questions[0].source_id == ""


def test_a_key_is_the_name_if_a_person_could_read_it():
    generated = "3f2b8c1e-7a44-4d0e-9b1a-0c5d6e7f8a90"
    items, _ = imported(question("petName"), question("home town"), question(generated, title="Shoe size"))

    assert {key: item["source_id"] for key, item in items.items()} == {
        "petName": "petName",
        "home_town": "home town",
        "shoe_size": generated,
    }


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"inputType": "date", "maxValueExpression": "today()"}, {"type": "date", "max": "today"}),
        ({"validators": [{"type": "numeric", "minValue": 1, "text": "No"}]}, {"min": 1, "message": "No"}),
        ({"validators": [{"type": "email"}]}, {"type": "email"}),
        (
            {"validators": [{"type": "text", "minLength": 2}], "maxLength": 9},
            {"min_length": 2, "max_length": 9},
        ),
        ({"validators": [{"type": "regex", "regex": "a+"}]}, {"pattern": "(?s:.*)(?:a+)(?s:.*)"}),
        ({"validators": [{"type": "expression", "expression": "{q} != 'x'"}]}, {"check": "{q} != 'x'"}),
        ({"type": "rating", "rateMin": 0, "rateMax": 10}, {"type": "scale", "min": 0, "max": 10}),
        ({"type": "ranking", "choices": ["a", "b"]}, {"type": "ranking", "options": ["a", "b"]}),
        ({"type": "dropdown", "choices": ["a", "b"], "defaultValue": "b"}, {"default": "b", "other": False}),
        (
            {"type": "checkbox", "choices": ["a"], "hasNone": True},
            {"options": ["a", {"label": "None", "value": "none", "exclusive": True}]},
        ),
        ({"visible": False, "defaultValue": 3}, {"type": "computed", "value": "3"}),
    ],
)
def test_settings_are_kept(given, expected):
    items, losses = imported(question("first"), question("q", **given))

    assert {name: items["q"].get(name) for name in expected} == expected
    assert losses == []


def test_words_keep_their_languages_their_markup_and_their_pipes():
    html = {"default": "<p>Hello <b>{First_Name}</b></p>", "de": "<p>Hallo {first_name}</p>"}
    items, losses = imported(question("first_name"), question("hello", "html", html=html))

    assert items["hello"]["text"] == {"en": "Hello **{first_name}**", "de": "Hallo {first_name}"}
    assert losses == []


def test_a_question_follows_one_below_it_that_it_depends_on():
    items, losses = imported(question("why", visibleIf="{happy} = false"), question("happy", "boolean"))

    assert (list(items), losses) == (["happy", "why"], [])


@pytest.mark.parametrize(
    ("given", "loss"),
    [
        ({"visibleIf": "isMember({first})"}, "It is shown without that condition"),
        ({"visibleIf": "{first} = = 1"}, "cannot be read as an expression"),
        ({"visibleIf": "{first}"}, "never holds"),
        ({"visibleIf": "{q} = 1"}, "comes later"),
        ({"visibleIf": "{plan} = 'gold'"}, "Nothing sets {plan}"),
        ({"visibleIf": "!" * 900 + "{first}"}, "nested too deeply"),
        ({"type": "colourwheel"}, "“colourwheel” is a custom widget"),
        ({"validators": [{"type": "regex", "regex": "(?=a)b"}]}, "look-around"),
        ({"requiredIf": "{first} notempty"}, "is now optional"),
        ({"type": "dropdown", "choicesByUrl": {"url": "https://example.org"}}, "choicesByUrl"),
        ({"description": "<img src='https://example.org/a.png'>"}, "<img>"),
    ],
)
def test_a_loss_is_named_by_its_question(given, loss):
    _items, losses = imported(question("first"), question("q", title="Why?", **given))

    assert any(one.startswith("“Why?” (q): ") and loss in one for one in losses)


def test_values_that_depend_on_each_other_are_left_out_with_what_needs_them():
    values = [{"name": "a", "expression": "{b} + 1"}, {"name": "b", "expression": "{a} + 1"}]
    items, losses = imported(question("q", visibleIf="{a} > 1"), calculatedValues=values)

    assert (list(items), len(losses)) == (["q"], 3)


@pytest.mark.parametrize(
    ("survey", "cause"),
    [
        ({"pages": []}, "has no questions"),
        ({"pages": ["one"]}, "“pages” should be a list of objects"),
        (pages([{}] * 5001), "limit of 5,000"),
        (pages([question("q", "html", html="<b>" * 50_001)]), "50,000 HTML tags"),
        (pages([question("q")], triggers=[{}] * 501), "500 triggers"),
        (pages([question("q", "dropdown", choicesMax=10**12)]), "50,000 choices"),
        (
            pages(
                [question("q", "matrixdropdown", rows=[*range(200)], columns=[{"cellType": "text"}] * 200)]
            ),
            "5,000",
        ),
    ],
)
def test_a_refusal_gives_its_cause(survey, cause):
    with pytest.raises(Refusal, match=cause):
        read(survey)


def damaged(survey, random):
    def objects(value):
        if isinstance(value, dict):
            yield value
        for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from objects(part)

    survey = copy.deepcopy(survey)
    found = list(objects(survey))
    values = [None, True, -1, 1e300, 0.5, "", "{", "<a", "{q2}", [], [[]], [{}], {}, {"de": "x"}, "x" * 300]
    names = ["title", "html", "defaultValue", "valueName", "readOnly", "visible", "rateMax", "cells", "min"]
    for _ in range(3):
        one, other = random.choice(found), random.choice(found)
        value = random.choice([*values, *(part for part in other.values() if isinstance(part, str))])
        one[random.choice([*one, random.choice(names)])] = copy.deepcopy(value)
    return survey


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_survey_is_imported_or_refused(seed):
    survey = damaged(GARDEN if seed % 2 else Generator(seed).survey(), Random(seed))

    with contextlib.suppress(Refusal):
        read(survey)
