import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.utils import translation

from chat.interview.interviewer.records import read_value
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import load_item
from chat.interview.reading.outcomes import Value

LANGUAGES = ["en", "es", "es-mx", "fr", "de", "de-ch", "pt", "pt-br", "ar", "ja", "fa", "tlh"]


def question_of(type, **settings):
    return load_item({"key": "it", "question": "It?", "type": type, **settings})


def samples(chance):
    def amount():
        digits = Decimal(chance.randrange(1, 10 ** chance.randint(1, 8)))
        return f"{digits.scaleb(-chance.randint(0, 3)).normalize():f}"

    day = (date(1950, 1, 1) + timedelta(days=chance.randrange(30_000))).isoformat()
    time = f"{chance.randrange(24):02}:{chance.randrange(60):02}"
    currency = chance.choice(["EUR", "USD", "KWD", "JPY", "MXN", "BRL", None])
    low, high = sorted([amount(), amount()], key=Decimal)
    ends = chance.choice([{"min": low, "max": None}, {"min": None, "max": high}, {"min": low, "max": high}])
    return [
        (question_of("number", unit=chance.choice(["", "kg"])), chance.choice([1, -1]) * float(amount())),
        (question_of("money"), {"amount": amount(), "currency": currency}),
        (
            question_of("money", currency="EUR", period="month"),
            {**ends, "currency": "EUR", "period": "month"},
        ),
        (question_of("date"), day),
        (question_of("time"), time),
        (question_of("datetime"), f"{day}T{time}"),
        (question_of("yes_no"), chance.random() < 0.5),
    ]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_value_reads_back_from_its_typed_form_and_from_its_control(language):
    chance = random.Random(language)
    with translation.override(language):
        for question, value in (sample for _ in range(15) for sample in samples(chance)):
            assert question.read(question.as_typed(value)) == Value(value)
            assert question.read_control(FormData(question.form_data(value))) == Value(value)


@pytest.mark.parametrize(
    ("language", "type", "value", "shown"),
    [
        ("de", "number", 12345.5, "12.345,5"),
        ("de", "number", 2027, "2027"),
        ("de", "money", {"amount": "1200.5", "currency": "EUR"}, "1.200,50\xa0€"),
        ("pt-br", "money", {"amount": "1200", "currency": "BRL"}, "R$\xa01.200"),
        ("es", "date", "2027-03-04", "4 de marzo de 2027"),
        ("fr", "time", "14:30", "14:30"),
        ("tlh", "date", "2027-03-04", "4 March 2027"),
    ],
)
def test_a_value_is_shown_as_the_language_writes_it(language, type, value, shown):
    with translation.override(language):
        assert question_of(type).show(value) == shown


@pytest.mark.parametrize("language", ["de", "ar"])
def test_what_the_person_did_not_type_is_the_same_in_every_language(language):
    number, money = question_of("number", options=["1,200", "2,400"]), question_of("money")
    with translation.override(language):
        assert number.load("1,200") == read_value(number, "1,200") == Value(1200)
        assert number.read_control(FormData({"selected": ["1,200"]})) == Value(1200)
        assert question_of("number").read_control(FormData({"text": ["1.200"]})) == Value(1.2)
        assert money.cells({"amount": "1200.5", "currency": "EUR"}) == {"": "€1,200.50"}
        assert question_of("yes_no").cells(True) == {"": "Yes"}


def test_yes_and_no_are_translated_when_shown_and_keep_their_values():
    question = question_of("yes_no")
    with translation.override("de"):
        options = question.control_context(FormData())["options"]

        assert [(option.id, option.label) for option, _picked in options] == [("Yes", "Ja"), ("No", "Nein")]
        assert question.read_control(FormData({"selected": ["Nein"]})) == Value(False)
    assert question.labels == ["Yes", "No"]
