import subprocess
import sys
from datetime import date

import pytest

from chat.interview.reading.outcomes import Value
from tests.interview.reading.questions import QUESTION_TYPES, hear, likeliest, question_of


@pytest.mark.parametrize("type", QUESTION_TYPES)
def test_a_blank_answer_is_asked_again(type):
    assert hear(" \u200b\u200d\x00\n", type).cause == "empty"


def test_text_keeps_its_lines_and_any_length():
    assert question_of("text").read("one\r\ntwo " * 3000) == Value(("one\ntwo " * 3000).strip())


@pytest.mark.parametrize("type", sorted(set(QUESTION_TYPES) - {"text"}))
def test_an_essay_is_not_searched_for_a_value(type):
    assert hear("5 " * 10_000, type, options=["Search"]).cause == "too_long"


def test_a_list_may_have_one_item_to_a_line():
    outcome = hear("- Search\n- Radio", "choice", options=["Search", "Social"], multi=True)
    assert likeliest(outcome) == Value(["Search", {"other": "Radio"}])


def test_with_other_off_an_unlisted_item_is_not_dropped_without_a_tap():
    outcome = hear("Search, Radio", "choice", options=["Search", "Social"], multi=True, allow_other=False)
    assert [reading.value for reading in outcome.readings] == [["Search"]]


def test_relative_dates_count_from_the_real_day_by_default():
    before = date.today()
    assert before <= date.fromisoformat(hear("today", "date").value) <= date.today()


def test_a_month_after_the_31st_is_the_last_day_of_the_next():
    assert hear("in a month", "date", today=date(2028, 1, 31)) == Value("2028-02-29")


def test_an_unknown_type_is_refused_by_name():
    with pytest.raises(ValueError, match=r"'colour'.*yes_no"):
        hear("red", "colour")


@pytest.mark.parametrize(
    ("typed", "type", "question"),
    [
        ("£2k or $3k", "money", "Did you mean £2,000 or $3,000?"),
        ("7.250", "number", "Did you mean 7250 or 7.25?"),
        ("05/09/2027", "date", "Did you mean 9 May 2027 or 5 September 2027?"),
        ("31 June 2027", "date", "June 2027 has 30 days. Which day did you mean?"),
        ("ana@gmial.com", "email", "Did you mean ana@gmail.com or ana@gmial.com?"),
    ],
)
def test_where_nothing_can_be_offered_the_question_names_the_readings(typed, type, question):
    assert question_of(type).read(typed).question.startswith(question)


def test_a_question_does_not_repeat_a_password():
    assert "hunter2" not in hear("https://ana:hunter2@fernway.io", "url").question


@pytest.mark.parametrize(
    ("value", "type", "shown"),
    [
        ({"amount": "5000", "currency": "USD"}, "money", "$5,000"),
        ({"amount": "19.9", "currency": "CHF"}, "money", "CHF 19.90"),
        ({"min": None, "max": "1000", "currency": "USD"}, "money", "Under $1,000"),
        ({"min": "0", "max": None, "currency": None}, "money", "Over 0"),
        ({"min": "2000", "max": "3500", "currency": "EUR"}, "money", "€2,000–€3,500"),
        (2027, "number", "2027"),
        (125000.5, "number", "125,000.5"),
        ("2027-03-04", "date", "4 March 2027"),
        (False, "yes_no", "No"),
        (["Search", {"other": "Radio"}], "choice", "Search, Radio"),
    ],
)
def test_a_value_is_displayed_as_a_person_would_write_it(value, type, shown):
    assert question_of(type).show(value) == shown


def test_importing_the_parser_loads_none_of_its_libraries():
    code = "import sys, chat.interview.reading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"babel", "email_validator", "rapidfuzz", "text_to_num", "tlds"} & set(loaded.split())
