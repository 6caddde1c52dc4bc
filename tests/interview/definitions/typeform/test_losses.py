import copy
from random import Random

import pytest

from chat.conversations import Refusal
from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.importers.typeform import is_typeform
from tests.interview.definitions.typeform.generator import Generator
from tests.interview.definitions.typeform.parts import (
    ALWAYS,
    Imported,
    calculate,
    choices,
    compare,
    ending,
    field,
    form,
    imported,
    jump,
    picked,
    rules,
)
from tests.support.sheets import play

IMAGE = {"type": "image", "href": "https://images.example/1"}
COLOURS = choices("Red", "Blue")


@pytest.mark.parametrize(
    ("lossy", "cause"),
    [
        (
            field("thing", "payment", currency="EUR"),
            "It is left out. Journey has nothing like a field of the type “payment”",
        ),
        (field("thing", "calendly"), "“calendly”"),
        (field("thing", None), "It has no type"),
        (field("thing", "dropdown"), "It has no choices"),
        (field("thing", "ranking", choices=COLOURS[:1]), "A ranking needs 2 to 40 options"),
        (field("thing", "ranking", validations={"max_selection": 1}, choices=COLOURS), "must be ranked"),
        (field("thing", "rating", steps=1), "A scale needs"),
        (field("thing", "file_upload"), "only an image, a PDF or a text file"),
        (field("thing", "phone_number", default_country_code="xx"), "“XX”"),
        (field("thing", "number", validations={"min_value": 2, "max_value": 1}), "least is above its most"),
        (field("thing", "dropdown", choices=COLOURS, randomize=True), "not shuffled"),
        (
            field("thing", "picture_choice", choices=[{"label": "Red", "attachment": IMAGE}]),
            "image of 1 choice",
        ),
        (
            {**field("thing"), "attachment": IMAGE, "layout": {"attachment": IMAGE}},
            "Its image is not shown: “https://images.example/1”",
        ),
        ({**field("thing"), "layout": {"attachment": {**IMAGE, "type": "video"}}}, "Its video is not shown"),
        ({**field("thing"), "scoring": {"type": "boolean_correct"}}, "“scoring”"),
        (field("thing", sparkle=0), "“sparkle”"),
        (field("thing", "email", validations={"max_length": 9}), "“max_length”"),
        (field("thing", description="word " * 3000), "Its text is cut to 10,000 characters"),
        (field("thing", description="{{field:nothing}}"), "It recalls “field:nothing”"),
    ],
)
def test_what_a_field_loses_is_named_with_its_question(lossy, cause):
    [loss] = imported(field("name"), lossy).losses

    assert loss.startswith("“Thing?” (thing): ")
    assert cause in loss


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (jump("nowhere"), "It jumps to “nowhere”"),
        (jump("last", compare("nothing", "equal", "x")), "It names “nothing”"),
        (jump("last", compare("pick", "rhymes_with", "x")), "the operator “rhymes_with”"),
        (
            jump("last", {"op": "or", "vars": [ALWAYS, picked("pick", "green")]}),
            "“green”, which is not one of the choices",
        ),
        (jump("last", compare("age", "equal", "old")), "It uses “old” in a way that does not fit its type"),
        (jump("last", {"op": "and", "vars": []}), "Its condition is incomplete"),
        (jump("last", None), "Its condition is incomplete"),
        ({**jump("last"), "action": "teleport"}, "the action “teleport”"),
        (calculate("divide", 0), "It divides by zero"),
        (calculate("add", 1, variable="unknown"), "It names “unknown”"),
        (calculate("set", None, of="evaluation"), "a value of the type “evaluation”"),
    ],
)
def test_a_rule_that_cannot_be_carried_is_named_and_left_out(rule, cause):
    fields = [
        field("age", "number"),
        field("pick", "dropdown", choices=COLOURS),
        field("more"),
        field("last"),
    ]

    journey = imported(*fields, logic=[rules("pick", rule)])

    [loss] = journey.losses
    assert loss.startswith("“Pick?” (pick): Its rule 1 is left out.")
    assert cause in loss
    assert journey.conditions == {}


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"settings": {"notifications": {"self": {"enabled": True}}}}, "notification emails"),
        ({"settings": {"google_analytics": "G-1"}}, "“google_analytics”"),
        ({"settings": {"is_public": False}}, "closed to new responses"),
        ({"novelty": [1]}, "“novelty”"),
        ({"title": "word " * 50}, "Its title is cut"),
        ({"hidden": ["1st_visit"]}, "“1st_visit” is now called"),
        ({"variables": {"odd": []}}, "The variable “odd” is left out"),
        ({"logic": [rules("gone", jump("name"))]}, "The rules for “gone”"),
        ({"outcome": {"variable": "winner"}}, "the quiz’s outcome"),
        ({"welcome_screens": [{"title": "Hello"}, {"title": "Again"}]}, "“Again”: It is left out"),
        (
            {"thankyou_screens": [ending("bye", redirect_url="https://{{field:name}}/")]},
            "“Bye.” (bye): It does not redirect",
        ),
    ],
)
def test_what_the_form_as_a_whole_loses_is_named(more, cause):
    [loss] = imported(field("name"), **more).losses

    assert cause in loss


def test_cosmetics_and_settings_that_are_off_are_not_losses():
    journey = imported(
        {**field("name"), "layout": {"type": "stack"}},
        theme={"href": "https://api.example/themes/1"},
        settings={
            "language": "en",
            "progress_bar": "proportion",
            "notifications": {"self": {"enabled": False, "subject": "Hi"}},
        },
        thankyou_screens=[
            {**ending("default_tys", redirect_url="https://typeform.example"), "attachment": IMAGE}
        ],
    )

    assert (journey.losses, [*journey.items]) == ([], ["name"])


def test_routes_still_pass_through_a_field_that_is_left_out():
    journey = imported(
        field("name"),
        field("pay", "payment"),
        field("more"),
        field("last"),
        logic=[rules("pay", jump("last", compare("name", "equal", "Ada")))],
    )

    assert play(journey.spec, name="Ada")["asked"] == ["name", "last"]


def nested(depth, innermost, wrap):
    return wrap(nested(depth - 1, innermost, wrap)) if depth else innermost


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (form(*[field(f"q{n}") for n in range(1001)]), "It has 1,001 questions, and the limit is 1,000."),
        (form(*[field("note", "statement")] * 5001), "It has 5,001 items"),
        (
            form(nested(6, field("name"), lambda inner: field("group", "group", fields=[inner]))),
            "nested 6 deep",
        ),
        (form(field("town", "dropdown", choices=[{}] * 10_001)), "“Town?” has 10,001 options"),
        (form(*[field("town", "dropdown", choices=[{}] * 9000)] * 6), "54,000 options in all"),
        (form(field("name"), hidden=[f"h{n}" for n in range(51)]), "51 hidden fields"),
        (form(field("name"), logic=[rules("name", *[jump("name")] * 2001)]), "One field has 2,001 rules"),
        (form(), "no field that Journey can ask"),
        (form(field("pay", "payment")), "“payment”"),
        ({"title": "A form", "fields": "none"}, "The form: “fields” should be a list"),
        (form(field("name"), 7), "The form, field 2: This should be an object"),
        (form(field("name", title=["Name?"])), "The form, field 1: “title” should be text"),
        (
            form(field("age", "number", validations={"max_value": "lots"})),
            "“Age?” (age): “max_value” should be a whole number",
        ),
    ],
)
def test_a_file_that_is_too_large_or_malformed_is_refused_by_name(document, cause):
    with pytest.raises(Refusal) as refusal:
        Imported(document)

    assert cause in str(refusal.value)


def slots_in(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    return [slot for key in keys for slot in [(value, key), *slots_in(value[key])]]


def damaged(random):
    document = copy.deepcopy(Generator(random).form())
    slots = slots_in(document)
    odd = [
        None,
        True,
        -1,
        0,
        1e300,
        float("nan"),
        "",
        " ",
        "{a}",
        "\0\ud800",
        "x" * 30_000,
        [],
        [[]],
        {},
        {"a": 1},
    ]
    words = [holder[key] for holder, key in slots if isinstance(holder[key], str)]
    for holder, key in random.sample(slots, 3):
        is_swapped = isinstance(holder[key], str) and random.random() < 0.7
        holder[key] = random.choice(words if is_swapped else odd)
    return document


def test_a_damaged_file_is_imported_or_refused_in_its_own_terms():
    random = Random(1)
    for _ in range(300):
        document = damaged(random)
        try:
            Imported(document)
        except Refusal as refusal:
            assert not (isinstance(refusal, InvalidJourney) and is_typeform(document)), refusal


@pytest.mark.parametrize(
    "document",
    [
        {"slug": "a", "title": "A journey", "questions": [], "fields": [field("name")]},
        {"title": "A table", "fields": [{"name": "id", "type": "integer"}]},
        [field("name")],
    ],
)
def test_other_files_are_not_taken_for_typeforms(document):
    assert not is_typeform(document)
