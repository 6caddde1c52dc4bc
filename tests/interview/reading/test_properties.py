import json
from datetime import date

import pytest
from babel.numbers import list_currencies
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.interview.reading.outcomes import NoValue, Unclear, Unsure, Value
from tests.interview.reading.questions import QUESTION_TYPES, display, hear, likeliest

from .samples import SAMPLES, TODAY

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

LABELS = ["None", "Skip", "Not sure", "R&D", "Food, drink and hotels", "C", "C++", "2-10", "1", "All", "🚀"]
PIECES = sorted({piece for sample in SAMPLES for piece in sample.typed.split()})
any_text = st.text(st.characters(exclude_categories=()), max_size=40)
# Random characters rarely get past the first check; shuffled pieces of real answers reach the rest.
answer_like = st.builds(
    str.join, st.sampled_from([" ", "", ", "]), st.lists(st.sampled_from(PIECES), max_size=6)
)
amounts = st.decimals(min_value=0, max_value=10**12, places=3).map(lambda amount: f"{amount.normalize():f}")
currencies = st.sampled_from([None, "USD", "EUR", "JPY", "CAD", "CHF", "KWD", "SEK", "ALL", "TRY", "XOF"])


def reads_back(value, type, **question):
    return likeliest(hear(display(value, type), type, today=TODAY, **question)) == Value(value)


@pytest.mark.parametrize("type", QUESTION_TYPES)
@seeded
@given(
    typed=any_text | answer_like, multi=st.booleans(), options=st.lists(st.sampled_from(LABELS), unique=True)
)
def test_any_string_ends_in_a_question_an_offer_a_state_or_a_value_that_reads_back(
    type, typed, multi, options
):
    question = {"options": options, "multi": multi} if type == "choice" else {}
    match hear(typed, type, today=TODAY, **question):
        case Value(value):
            assert b"\\u0000" not in json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
            assert reads_back(value, type, **question)
        case Unsure(readings):
            values = [json.dumps(reading.value, allow_nan=False) for reading in readings]
            assert values and len(set(values)) == len(values)
        case Unclear(_, asked):
            assert "?" in asked
        case outcome:
            assert outcome in (NoValue("skipped"), NoValue("unknown"))


@seeded
@given(st.lists(amounts, min_size=2, max_size=2, unique=True), currencies)
def test_money_reads_back(ends, currency):
    low, high = sorted(ends, key=float)
    for shape in (
        {"amount": low},
        {"min": low, "max": high},
        {"min": None, "max": high},
        {"min": low, "max": None},
    ):
        assert reads_back(shape | {"currency": currency}, "money")


def test_every_currency_that_is_recognised_reads_back():
    values = [hear(f"1,500 {code}", "money") for code in list_currencies()]
    recognised = [one.value for one in values if isinstance(one, Value) and one.value["currency"]]
    assert len(recognised) > 140
    assert [value for value in recognised if not reads_back(value, "money")] == []


@seeded
@given(st.integers(-(10**14), 10**14) | st.decimals(-(10**6), 10**6, places=3).map(float))
def test_a_number_reads_back(number):
    assert reads_back(number, "number")


@seeded
@given(st.dates(date(1000, 1, 1), date(2120, 1, 1)))
def test_a_date_reads_back(day):
    assert reads_back(day.isoformat(), "date")


@seeded
@given(st.lists(st.sampled_from(LABELS), min_size=1, unique=True))
def test_picks_read_back_whatever_their_labels_look_like(picks):
    assert reads_back(picks[0], "choice", options=LABELS)
    assert reads_back(picks, "choice", options=LABELS, multi=True)
    assert reads_back([*picks, {"other": "Radio"}], "choice", options=LABELS, multi=True)
