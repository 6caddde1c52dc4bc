import pytest

from tests.support.sheets import ask, journey, play

ROOMS = [{"value": 5, "label": "Five"}, {"value": 6, "label": "Six"}]
QUESTIONS = [
    ask("n", "number", required=False),
    ask("rooms", "choice", options=ROOMS, required=False),
    ask("price", "choice", options=["5.00", "7.50"], required=False),
    ask("python", "choice", options=["3.1", "3.10"], required=False),
]


def value_of(expression, **values):
    spec = journey(*QUESTIONS, {"key": "it", "type": "computed", "value": expression}, hidden=["a", "b"])
    return play(spec, **values)["computed"]["it"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5", "5.00"),
        ("5.0", " 5 "),
        ("-0", "0"),
        ("2.50", "2.5"),
        (".5", "0.50"),
        ("５", "5"),
        ("Zoe\u0308", "ZOË"),
        ("Straße", "STRASSE"),
        ("New  York ", "new\u00a0york"),
    ],
)
def test_two_spellings_of_one_value_are_equal(one, other):
    assert value_of("{a} = {b} and not {a} != {b}", a=one, b=other) is True


@pytest.mark.parametrize(
    ("one", "other"),
    [("01234", "1234"), ("1e3", "1000"), ("5", "50"), ("Zoe", "Zoë"), ("1" * 40, "1" * 39 + "2")],
)
def test_codes_and_words_that_differ_stay_different(one, other):
    assert value_of("{a} = {b}", a=one, b=other) is False


@pytest.mark.parametrize(
    ("expression", "values", "expected"),
    [
        ("{rooms} = '5.00' and {rooms} = 5.0", {"rooms": 5}, True),
        ("{price} = 5 and {price} = '5' and {price} != 7.5", {"price": "5.00"}, True),
        ("{price} = {a}", {"price": "5.00", "a": 5}, True),
        ("{python} = '3.1'", {"python": "3.10"}, False),
        ("length({a})", {"a": "Zoe\u0308"}, 3),
        ("text({n} * -1)", {"n": 0}, "0"),
    ],
)
def test_a_value_is_the_same_in_any_expression(expression, values, expected):
    assert value_of(expression, **values) == expected


@pytest.mark.parametrize("written", [5, 5.0, "5.00"])
def test_a_condition_of_format_1_holds_for_any_spelling(written):
    spec = journey(ask("size"), ask("why", when={"key": "size", "is": written}), format=1)

    assert [play(spec, size=typed)["asked"] for typed in ("5", "5.0", "5.00")] == [["size", "why"]] * 3
