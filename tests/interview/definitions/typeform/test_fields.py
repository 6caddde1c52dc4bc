import pytest

from tests.interview.definitions.typeform.parts import (
    choices,
    compare,
    field,
    imported,
    jump,
    picked,
    required,
    rules,
)
from tests.support.sheets import play

UUID = "0c9c6470-c193-4043-a60c-0273d56e5876"
COLOURS = choices("Red", "Blue")
OPTIONS = [{"label": "Red", "value": "red"}, {"label": "Blue", "value": "blue"}]


def first(*fields, **more):
    return imported(*fields, **more).document["questions"][0]


def row(ref, **settings):
    listed = [{"ref": f"{ref}-{label}", "label": label} for label in ("Poor", "Good")]
    return field(ref, "multiple_choice", choices=listed, **settings)


@pytest.mark.parametrize(
    ("kind", "properties", "validations", "expected"),
    [
        ("short_text", {}, {"max_length": 20}, {"max_length": 20}),
        ("long_text", {}, {"max_length": 0}, {"type": "long_text"}),
        ("number", {}, {}, {"type": "number", "whole": True}),
        (
            "number",
            {},
            {"min_value": 0, "max_value": 9},
            {"type": "number", "whole": True, "min": 0, "max": 9},
        ),
        ("number", {}, {"max_length": 3}, {"type": "number", "whole": True, "max": 999}),
        ("email", {}, {}, {"type": "email"}),
        ("website", {}, {}, {"type": "url"}),
        ("phone_number", {"default_country_code": "gb"}, {}, {"type": "phone", "country": "GB"}),
        ("date", {"structure": "MMDDYYYY", "separator": "/"}, {}, {"type": "date"}),
        ("time", {}, {}, {"type": "time"}),
        ("yes_no", {}, {}, {"type": "yes_no", "other": False}),
        ("legal", {}, {}, {"type": "consent"}),
        ("checkbox", {}, {}, {"type": "consent"}),
        (
            "checkbox",
            {"choices": COLOURS},
            {},
            {"type": "choice", "options": OPTIONS, "other": False, "multi": True},
        ),
        ("multiple_choice", {"choices": COLOURS}, {}, {"type": "choice", "options": OPTIONS, "other": False}),
        (
            "picture_choice",
            {"choices": COLOURS, "allow_other_choice": True, "supersized": True},
            {},
            {"type": "choice", "options": OPTIONS},
        ),
        (
            "multiple_choice",
            {"choices": COLOURS, "allow_multiple_selection": True, "randomize": False},
            {"min_selection": 1, "max_selection": 2},
            {"type": "choice", "options": OPTIONS, "other": False, "multi": True, "min": 1, "max": 2},
        ),
        (
            "dropdown",
            {"choices": COLOURS, "alphabetical_order": True},
            {},
            {"type": "choice", "options": OPTIONS[::-1], "other": False},
        ),
        (
            "ranking",
            {"choices": COLOURS, "allow_multiple_selection": True},
            {},
            {"type": "ranking", "options": OPTIONS},
        ),
        ("opinion_scale", {"steps": 10}, {}, {"type": "scale", "min": 0, "max": 9}),
        (
            "opinion_scale",
            {"steps": 7, "start_at_one": True, "labels": {"left": "Bad", "center": "Fair", "right": "Good"}},
            {},
            {"type": "scale", "max": 7, "min_label": "Bad", "mid_label": "Fair", "max_label": "Good"},
        ),
        ("rating", {"steps": 10, "shape": "heart"}, {}, {"type": "scale", "style": "stars", "max": 10}),
        ("rating", {"steps": 11}, {}, {"type": "scale", "max": 11}),
        ("nps", {}, {}, {"type": "scale", "style": "nps", "min": 0, "max": 10}),
    ],
)
def test_each_type_of_field_becomes_a_question_with_the_same_limits(kind, properties, validations, expected):
    journey = imported(field("thing", kind, validations=validations, **properties))

    common = {"key": "thing", "source_id": "thing", "question": "Thing?", "required": False}
    assert journey.document["questions"] == [common | expected]
    assert journey.losses == []


def test_a_question_is_required_only_if_the_form_says_so():
    journey = imported(required("name"), {"title": "Age?", "type": "number"})

    assert [item.required for item in journey.items.values()] == [True, False]


def test_a_statement_is_a_notice_whose_description_is_its_help():
    notice = first(field("intro", "statement", "*Hello*", description="Two minutes.", button_text="Go"))

    assert (notice["type"], notice["text"], notice["help"]) == ("notice", "**Hello**", "Two minutes.")


@pytest.mark.parametrize("kind", ["group", "inline_group", "contact_info", "address"])
def test_the_fields_inside_another_can_be_tested_and_recalled(kind):
    journey = imported(
        field("home", kind, fields=[{**field("city"), "subfield_key": "city"}, field("country")]),
        field("district", title="Where in {{field:city}}?"),
        field("last"),
        logic=[rules("home", jump("last", compare("city", "not_equal", "Paris")))],
    )

    assert [inner.key for inner in journey.items["home"].questions] == ["city", "country"]
    assert journey.items["district"].question == "Where in {city}?"
    assert journey.conditions == {"district": "{city} = 'Paris'"}
    assert journey.losses == []


def test_a_matrix_has_rows_that_rules_can_name():
    journey = imported(
        field("grid", "matrix", fields=[row("food"), row("staff")]),
        field("why"),
        field("last"),
        logic=[rules("grid", jump("why", picked("staff", "staff-Poor")), jump("last"))],
    )

    assert [one.value for one in journey.items["grid"].rows] == ["food", "staff"]
    assert journey.conditions == {"why": "{grid.staff} = 'Poor'"}


def test_a_matrix_whose_rows_differ_is_a_group_of_choices():
    grid = first(field("grid", "matrix", fields=[row("food", validations={"required": True}), row("staff")]))

    assert [(one["key"], one.get("required", True)) for one in grid["questions"]] == [
        ("food", True),
        ("staff", False),
    ]


@pytest.mark.parametrize(
    ("ref", "title", "key", "label"),
    [
        ("patient-age", "How old are you?", "patient-age", ""),
        ("dateOfBirth", "When were you born?", "dateOfBirth", ""),
        ("phq9_item1", "Little interest?", "phq9_item1", ""),
        ("q1", "How old are you?", "q1", "How old are you?"),
        (UUID, "What is your *first name*?", "first_name", "What is your first name?"),
        ("e60f0f83-6f1b-4d0b-81ca-b05e11dfebcd", "Café:", "cafe", "Café"),
        ("c5a1076c99ec6dfb", "2. Your town", "town", "2. Your town"),
        ("01GQZMFYAD53N13MC7G0AKFWC6", "Имя?", "question", "Имя?"),
        ("VAhMhtbtBe99", "Who is it?", "who", "Who is it?"),
        ("very-" * 13 + "long", "Any pets?", "pets", "Any pets?"),
    ],
)
def test_a_key_is_the_ref_if_a_person_could_read_that(ref, title, key, label):
    question = first(field(ref, title=title))

    assert (question["key"], question.get("label", ""), question["source_id"]) == (key, label, ref)


def test_a_field_with_no_ref_keeps_its_id():
    assert first({"id": "dmsX77W1", "title": "Town?", "type": "short_text"})["source_id"] == "dmsX77W1"


def test_keys_are_unique_and_go_first_to_hidden_fields_and_then_to_refs():
    journey = imported(field(UUID, title="Town?"), field("town"), field("email"), hidden=["email"])

    assert (journey.spec.hidden, [*journey.items]) == (["email"], ["town_2", "town", "email_2"])


def test_an_options_value_is_its_label_if_its_ref_cannot_be_read():
    listed = [{"ref": UUID, "label": "Red"}, {"label": "Blue"}, {"ref": "18-24", "label": "Young"}]

    question = first(field("pick", "dropdown", choices=listed))

    assert question["options"] == ["Red", "Blue", {"label": "Young", "value": "18-24"}]


def test_options_that_read_the_same_are_told_apart_and_keep_their_own_jumps():
    journey = imported(
        field(
            "pick",
            "dropdown",
            choices=[
                {"ref": UUID, "label": "Red"},
                {"ref": UUID[::-1] + "0" * 12, "id": "two", "label": "red"},
            ],
        ),
        field("more"),
        field("last"),
        logic=[rules("pick", jump("last", picked("pick", "two")))],
    )

    assert play(journey.spec, pick="Red")["asked"] == ["pick", "more", "last"]
    assert play(journey.spec, pick="red (2)")["asked"] == ["pick", "last"]
    assert journey.losses == [
        "“Pick?” (pick): Two of its options read the same, so one is shown as “red (2)”."
    ]


def test_a_long_title_is_whole_in_the_help():
    title = "word " * 300 + "end"

    journey = imported(field("long", title=title, description="More."))

    assert journey.items["long"].question.endswith("word…")
    assert (journey.items["long"].help, journey.losses) == (f"{title}\n\nMore.", [])


def test_a_long_option_runs_on_into_its_description_and_is_exported_whole():
    label = "word " * 49 + "end"

    journey = imported(field("pick", "dropdown", choices=[{"label": label}]))

    [option] = journey.items["pick"].options
    assert f"{option.label} {option.description}".replace("…", "") == option.value == label
    assert journey.losses == []
