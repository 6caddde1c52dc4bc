"""Each type reads what is typed, what its control posts and what an export holds, and agrees with itself."""

from datetime import timedelta

import pytest
from django.template.loader import render_to_string
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.interview.question_types.base.question import FormData, Question
from chat.interview.question_types.base.registry import item_types, load_item
from chat.interview.reading.outcomes import NoValue, Unclear, Value
from tests.support.dom import parse
from tests.support.sheets import ask, journey, sheet

TOWNS = [{"value": f"t{number}", "label": f"Town {number}"} for number in range(9_997)]
TOWNS += [{"value": "sj", "label": "São João"}]
TOWNS += [{"value": state, "label": "Springfield", "description": state} for state in ("IL", "MA")]
NUTS = ["Nuts", "Eggs", "Milk", {"value": "none", "label": "None of these", "exclusive": True}]
# By name: its settings, and a value that it takes.
SAMPLES = {
    "text": ({"min_length": 2, "max_length": 8, "pattern": r"[A-Z]+\d*"}, "AB12"),
    "long_text": ({}, "One.\nTwo."),
    "number": ({"min": 0, "max": 10, "whole": True, "unit": "m"}, 7),
    "money": (
        {"currency": "cad", "period": "month", "max": 9000},
        {"amount": "1200.5", "currency": "CAD", "period": "month"},
    ),
    "url": ({}, "https://example.org/a"),
    "email": ({}, "a@example.org"),
    "date": ({"min": "2027-01-01", "max": "2027-12-31"}, "2027-03-04"),
    "yes_no": ({}, False),
    "choice": ({"multi": True, "min": 2, "max": 3, "options": NUTS}, ["Nuts", "Eggs", {"other": "Kiwi"}]),
    "scale": ({"min": 0, "max": 10, "max_label": "Unbearable"}, 0),
    "phone": ({"country": "gb"}, "+442079460958"),
    "time": ({}, "00:05"),
    "datetime": ({"max": "2027-12-31"}, "2027-03-04T14:30"),
    "address": ({}, {"street": "1 Mill Lane", "city": "Leeds", "postcode": "LS1 4AP"}),
    "ranking": (
        {"options": ["Price", "Speed", {"value": "q", "label": "Build quality"}]},
        ["q", "Price", "Speed"],
    ),
    "matrix": (
        {"rows": ["Food", "Staff"], "options": ["Good", "Very good"]},
        {"Food": "Very good", "Staff": "Good"},
    ),
    "consent": ({}, True),
    "file": ({"accept": ["pdf"]}, {"id": "1", "name": "a.pdf", "media_type": "application/pdf", "size": 1}),
}
WORDED = sorted(SAMPLES.keys() - {"file"})


def question(type, **changes):
    return load_item({"key": "it", "type": type, "question": "It?", **SAMPLES[type][0], **changes})


def outcome(type, typed, **changes):
    asked = question(type, **changes)
    read = asked.within_limits(asked.read(typed))
    return read.value if isinstance(read, Value) else read


@pytest.fixture(scope="module")
def towns():
    return question("choice", multi=False, min=None, max=None, options=TOWNS, other=False)


def test_there_is_a_sample_of_every_type():
    assert SAMPLES.keys() == {name for name, type in item_types().items() if issubclass(type, Question)}


@pytest.mark.parametrize("type", SAMPLES)
def test_an_exported_value_loads_as_itself_and_fills_its_columns(type):
    asked, value = question(type), SAMPLES[type][1]

    assert asked.within_limits(asked.load(value)) == Value(value)
    cells = asked.cells({**value, "url": "/a"} if asked.takes_a_file else value)
    assert cells and cells.keys() <= set(asked.columns)


@pytest.mark.parametrize("type", WORDED)
def test_a_value_reads_back_from_the_words_that_show_it(type):
    value = SAMPLES[type][1]

    assert outcome(type, question(type).show(value)) == value


@pytest.mark.parametrize("type", sorted(set(WORDED) - {"consent"}))
def test_a_control_that_is_filled_in_with_a_value_posts_that_value(type):
    asked, value = question(type), SAMPLES[type][1]
    on_card = load_item({**asked.for_card(), "default": None})
    context = {
        "question": on_card,
        "data": FormData(asked.form_data(value)),
        "label_id": "q",
        "editing": True,
    }
    page = parse(render_to_string("interview/respondent/question.html", context))

    posted = FormData()
    for field in [*page.all("input"), *page.all(".picked")]:
        is_off = field.attributes.get("type") in ("checkbox", "radio") and "checked" not in field.attributes
        if "name" in field.attributes and not is_off:
            posted.appendlist(field.attributes["name"], field.attributes["value"] or "")
    for field in page.all("textarea"):
        posted[field.attributes["name"]] = "".join(field.nodes)
    for field in page.all("select"):
        posted[field.attributes["name"]] = next(o.text for o in field.children if "selected" in o.attributes)
    assert asked.read_control(posted) == Value(value)


@pytest.mark.parametrize("type", SAMPLES)
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats()
        | st.text("0123456789:+-., apmTFood", max_size=16),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(["amount", "min", "other", "Food", "name", "city"]), inner)
        ),
        max_leaves=4,
    )
)
def test_no_text_and_no_json_makes_a_type_raise(type, given):
    asked = question(type)
    for read in [
        asked.load(given),
        asked.read(str(given)),
        asked.read_control(FormData({"text": [str(given)]})),
    ]:
        checked = asked.within_limits(read)
        assert isinstance(checked, Unclear | NoValue) or isinstance(asked.show(checked.value), str)


@pytest.mark.parametrize(
    ("type", "typed", "value"),
    [
        ("number", "5 m", 5),
        ("money", "$900 a month", {"amount": "900", "currency": "CAD", "period": "month"}),
        ("choice", "none of these", ["none"]),
        ("scale", "seven out of 10", 7),
        ("scale", "unbearable", 10),
        ("phone", "it's 020 7946 0958, thanks", "+442079460958"),
        ("phone", "+1 (202) 555-0143", "+12025550143"),
        ("time", "2.30pm", "14:30"),
        ("time", "09:15", "09:15"),
        ("time", "noon", "12:00"),
        ("time", "quarter to nine in the evening", "20:45"),
        ("time", "half past 7 am", "07:30"),
        ("time", "18h", "18:00"),
        ("datetime", "4 March 2027 at 9am", "2027-03-04T09:00"),
        ("datetime", "2027-03-04 23:10", "2027-03-04T23:10"),
        (
            "address",
            "Flat 2, 9 Elm Row, Bath BA1 2AB, UK",
            {
                "street": "9 Elm Row",
                "line2": "Flat 2",
                "city": "Bath",
                "postcode": "BA1 2AB",
                "country": "UK",
            },
        ),
        (
            "address",
            "40 Oak St, Salem, OR 97301",
            {"street": "40 Oak St", "city": "Salem", "region": "OR", "postcode": "97301"},
        ),
        ("address", "street: The Barn; city: Diss", {"street": "The Barn", "city": "Diss"}),
        ("ranking", "speed, then build quality, then price", ["Speed", "q", "Price"]),
        ("ranking", "3 1 2", ["q", "Price", "Speed"]),
        ("matrix", "staff: very good, food good", {"Food": "Good", "Staff": "Very good"}),
        ("matrix", "all good", {"Food": "Good", "Staff": "Good"}),
        ("consent", "Yes, I agree.", True),
    ],
)
def test_typing_gives_the_value(type, typed, value):
    assert outcome(type, typed) == value


@pytest.mark.parametrize(
    ("type", "typed", "words"),
    [
        ("text", "A", "Use 2 to 8 characters. That has 1."),
        ("text", "ab12", "not in the form"),
        ("number", "47", "It must be from 0 m to 10 m."),
        ("number", "2.5", "whole number"),
        ("money", "€900", "in CAD"),
        ("money", "60k a year", "CA$5,000 a month (CA$60,000 a year)"),
        ("money", "over 5000", "no more than CA$9,000"),
        ("date", "1 May 2030", "from 1 January 2027 to 31 December 2027"),
        ("choice", "Nuts", "Pick 2 to 3."),
        ("choice", "Nuts, None of these", "“None of these” cannot go with any other option."),
        ("scale", "47", "It must be from 0 to 10."),
        ("phone", "0207 946", "not a valid phone number"),
        ("time", "3:30", "3:30 pm or 3:30 am?"),
        ("time", "25:00", "What time exactly?"),
        ("time", "before 5pm", "Did you mean 5:00 pm?"),
        ("datetime", "4 March 2027", "both the day and the time"),
        ("datetime", "4 March 2028 at 9am", "31 December 2027 or earlier"),
        ("address", "near the station, Leeds", "fill in the boxes"),
        ("address", "street: The Barn", "This is missing: Town or city."),
        ("ranking", "speed, price", "all 3"),
        ("ranking", "price last, speed, build quality", "in order"),
        ("matrix", "food good", "This is missing: Staff."),
        ("matrix", "food not good, staff good", "an option for each row"),
        ("consent", "no", "only go on if you agree"),
        ("consent", "don't know", "only go on if you agree"),
        ("consent", "I agree with some of it", "Please say"),
        ("file", "cv.pdf", "needs a file"),
    ],
)
def test_a_refusal_says_the_limit_or_what_is_wanted(type, typed, words):
    assert words in outcome(type, typed).question


def test_the_operators_message_takes_the_place_of_a_limit_but_not_of_a_doubt():
    assert outcome("number", "47", message="Ten at most.").question == "Ten at most."
    assert "What number" in outcome("number", "lots", message="Ten at most.").question


def test_a_limit_of_today_moves_with_the_day():
    tomorrow = timezone.localdate() + timedelta(days=1)

    assert outcome("date", "tomorrow", min="today", max=None) == tomorrow.isoformat()
    assert "or later" in outcome("date", "yesterday", min="today", max=None).question


def test_opening_hours_settle_whether_it_is_am_or_pm():
    assert outcome("time", "3:30", min="09:00", max="17:00") == "15:30"


def test_without_a_country_a_phone_number_needs_its_code():
    assert "country code" in outcome("phone", "020 7946 0958", country="").question
    assert outcome("phone", "0044 20 7946 0958", country="") == "+442079460958"


def test_what_is_entered_in_a_control_is_taken_as_it_stands():
    assert question("long_text").read_control(FormData({"text": ["Pass"]})) == Value("Pass")
    assert question("number").read_control(FormData({"text": ["1.125"]})) == Value(1.125)


def test_a_pattern_that_would_hang_python_does_not():
    assert "not in the form" in outcome("text", "a" * 5000 + "!", pattern="(a+)+", max_length=None).question


def test_a_long_list_is_searched_without_accents_or_exact_spelling(towns):
    assert [option.value for option in towns.matching("joao")] == ["sj"]
    assert [option.value for option in towns.matching("sprinfield")] == ["IL", "MA"]
    assert [option.label for option in towns.matching("town 12")][:2] == ["Town 12", "Town 120"]


def test_a_long_list_takes_only_the_very_label(towns):
    assert towns.read("sao joao") == Value("sj")
    assert "Springfield (IL) or Springfield (MA)?" in towns.read("Springfield").question
    assert "Town 12" in towns.read("12").question


def test_a_long_list_is_whole_neither_on_its_card_nor_for_the_model(towns):
    assert len(towns.for_card()["options"]) == 8
    assert len(str(towns.describe())) < 400


def test_without_javascript_one_changed_number_moves_an_option_in_a_ranking():
    places = {"place-Price": ["1"], "place-Speed": ["2"], "place-q": ["1"]}

    moved = question("ranking").read_control(FormData({"shown": ["Price", "Speed", "q"], **places}))

    assert moved == Value(["q", "Price", "Speed"])


def test_a_number_is_shown_plainly_and_given_to_staff_in_a_form_that_reads_back():
    asked = question("number", whole=False, unit="")

    assert (asked.show(1.234), asked.read(asked.as_typed(1.234))) == ("1.234", Value(1.234))


def test_an_option_that_is_a_number_is_found_however_that_is_spelt():
    asked = question(
        "choice", multi=False, min=None, max=None, options=[{"value": 5, "label": "Five"}, "Six"]
    )

    assert asked.load("5.00") == Value(5)


def test_own_words_at_a_suggested_list_equal_the_same_text_in_a_condition():
    spec = journey(
        ask("trade", "choice", options=["Tech", "Food"], suggest=True), ask("van", when="{trade} = 'haulage'")
    )

    assert [row.path for row in sheet(spec, {"trade": {"other": "Haulage"}}).remaining] == ["van"]
