from datetime import date
from unittest import mock

import pytest
from django.utils import timezone, translation

from chat.interview.question_types.base.registry import load_item
from chat.interview.reading.asides import find_aside
from chat.interview.reading.outcomes import NoValue, Unclear, Unsure, Value
from tests.interview.reading.questions import hear

TODAY = date(2027, 3, 1)  # A Monday.


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


def heard_in(language, type, typed):
    with (
        translation.override(language),
        timezone.override("UTC"),
        mock.patch.object(timezone, "localdate", return_value=TODAY),
    ):
        return load_item({"key": "it", "question": "It?", "type": type}).hear(typed)


STORED = [
    ("es", "text", "Mucha espera", "Mucha espera"),
    ("pt", "text", "Muita espera", "Muita espera"),
    ("es", "number", "1.200", 1200),
    ("es-mx", "number", "1,200", 1200),
    ("es", "number", "somos doce en total", 12),
    ("es", "number", "dos mil", 2000),
    ("es", "number", "uno coma 250", 1.25),
    ("es", "money", "1.200,50 €", euros("1200.5")),
    ("es", "money", "unos veinte euros con cincuenta", euros("20.5")),
    ("es", "date", "pasado mañana", "2027-03-03"),
    ("es", "date", "mañana por la mañana", "2027-03-02"),
    ("es", "date", "el 03/04/2027", "2027-04-03"),
    ("es", "date", "el viernes de la semana que viene", "2027-03-12"),
    ("es", "date", "dos de mayo de mil novecientos ochenta", "1980-05-02"),
    ("es", "time", "a las tres y media de la tarde", "15:30"),
    ("es", "yes_no", "sí, claro", True),
    ("fr", "number", "quatre-vingts", 80),
    ("fr", "number", "1 200,5", 1200.5),
    ("fr", "money", "deux millions d'euros", euros("2000000")),
    ("fr", "date", "le 4 sept 2027", "2027-09-04"),
    ("fr", "date", "après-demain", "2027-03-03"),
    ("fr", "time", "à 14h30", "14:30"),
    ("fr", "time", "huit heures et quart du soir", "20:15"),
    ("fr", "yes_no", "non merci", False),
    ("de", "number", "1.200", 1200),
    ("de", "number", "eine Billion", 10**12),
    ("de", "date", "am dritten April 2027", "2027-04-03"),
    ("de", "date", "heute Morgen", "2027-03-01"),
    ("de", "date", "3.4.27", "2027-04-03"),
    ("de", "time", "halb drei am Nachmittag", "14:30"),
    ("de", "time", "um 14 Uhr 30", "14:30"),
    ("pt-br", "money", "R$ 1.200", {"amount": "1200", "currency": "BRL"}),
    ("pt-br", "date", "no dia 5 de out de 2027", "2027-10-05"),
    ("pt", "date", "depois de amanhã", "2027-03-03"),
    ("pt", "time", "às 14h30", "14:30"),
    ("pt", "yes_no", "não", False),
    ("ar", "number", "١٢٬٥٠٠", 12500),
    ("ar", "number", "مئة وخمسة وعشرون", 125),
    ("ar", "number", "ثلاثة آلاف وخمسمائة", 3500),
    ("ar", "money", "حوالي ٢٠٠ يورو", euros("200")),
    ("ar", "date", "٣/٤/٢٠٢٧", "2027-04-03"),
    ("ar", "date", "بعد غد", "2027-03-03"),
    ("ar", "time", "الساعة ٣:٣٠ مساءً", "15:30"),
    ("ar", "yes_no", "لا، شكراً", False),
    ("tlh", "number", "1,200", 1200),
]
OFFERED = [
    ("es", "number", "1,200", [1.2, 1200]),
    ("de", "number", "1,200", [1.2, 1200]),
    ("fr", "number", "1.200", [1200, 1.2]),
    ("es", "money", "1,200 €", [euros("1200"), euros("1.2")]),
    ("es", "number", "1,200 millones", [1_200_000, 1_200_000_000]),
    ("es", "number", "tres cuartos", [0.75, 3]),
    ("es", "number", "4, perdón, 5", [5, 4]),
    ("fr", "number", "3 cent", [3, 100]),
    ("fr", "time", "3h", ["15:00", "03:00"]),
    ("de", "time", "um drei", ["15:00", "03:00"]),
    ("pt", "number", "uma filha", [1]),
    ("es", "text", "me llamo Ana Ruiz", ["Ana Ruiz", "me llamo Ana Ruiz"]),
    ("fr", "text", "un instant", ["un instant"]),
]


@pytest.mark.parametrize(("language", "type", "typed", "value"), STORED)
def test_a_clean_value_is_stored(language, type, typed, value):
    assert heard_in(language, type, typed) == Value(value)


@pytest.mark.parametrize(("language", "type", "typed", "values"), OFFERED)
def test_what_is_in_doubt_is_offered(language, type, typed, values):
    heard = heard_in(language, type, typed)

    assert isinstance(heard, Unsure)
    assert [reading.value for reading in heard.readings] == values


@pytest.mark.parametrize(
    ("language", "typed"),
    [
        ("es", "mañana no puedo"),
        ("fr", "pas demain"),
        ("de", "morgen nicht"),
        ("pt", "amanhã não"),
        ("ar", "ليس غدا"),
    ],
)
def test_a_value_that_is_turned_down_is_asked_for_again(language, typed):
    assert isinstance(heard_in(language, "date", typed), Unclear)


@pytest.mark.parametrize(
    ("language", "skip", "unknown", "length"),
    [
        ("es", "prefiero no contestar", "no me acuerdo", "¿Cuánto falta?"),
        ("fr", "je ne veux pas répondre", "je ne sais plus", "Il en reste combien ?"),
        ("de", "kein Kommentar", "weiß ich nicht genau", "Wie lange dauert das?"),
        ("pt", "prefiro não informar", "não me lembro", "falta muito?"),
        ("ar", "لا أريد الإجابة", "لا أتذكر", "كم بقي؟"),
    ],
)
def test_ways_to_decline_and_asides_are_known(language, skip, unknown, length):
    assert heard_in(language, "number", skip) == NoValue("skipped")
    assert heard_in(language, "number", unknown) == NoValue("unknown")
    with translation.override(language):
        assert find_aside(length) == "length"


def test_day_first_is_only_likelier_where_the_country_writes_the_month_first():
    with translation.override("es"), timezone.override("America/Chicago"):
        heard = hear("03/04/2027", "date")

    assert [reading.value for reading in heard.readings] == ["2027-04-03", "2027-03-04"]


def test_a_languages_own_words_do_not_reach_a_conversation_in_another():
    assert heard_in("de", "text", "Moin") != Value("Moin")
    assert heard_in("en", "text", "Moin") == Value("Moin")


@pytest.mark.parametrize(
    ("language", "type", "typed"),
    [
        ("ar", "money", "15.000 €"),
        ("ar", "date", "١٤٤٨/٩/١٥"),
        ("fr", "date", "dans quinze jours"),
        ("es", "text", "siguiente pregunta"),
        ("fr", "text", "suivant"),
        ("de", "text", "nächste Frage"),
        ("pt", "text", "próxima"),
        ("ar", "text", "مش فاهم"),
    ],
)
def test_what_may_mean_something_else_there_is_not_stored(language, type, typed):
    assert not isinstance(heard_in(language, type, typed), Value)
