import pytest

from chat.interview.definitions.errors import InvalidJourney
from tests.support.sheets import ask, journey, play

SLEEP = [{"value": "never", "label": "Never", "score": 0}, {"value": "often", "label": "Often", "score": 2}]
QUESTIONS = [
    ask("age", "number"),
    ask("name"),
    ask("born", "date"),
    ask("visit", "date"),
    ask("at", "time"),
    ask("smokes", "yes_no"),
    ask("sleep", "choice", options=SLEEP),
    ask("rooms", "choice", options=[{"value": 1, "label": "One"}, {"value": 2, "label": "Two"}]),
    ask(
        "foods", "choice", multi=True, options=[{"label": "Nuts", "score": 1}, {"label": "Eggs", "score": 3}]
    ),
    ask("budget", "money"),
    ask("grid", "matrix", rows=["day", "night"], options=SLEEP),
    ask("home", "address"),
    ask("skipped", "number", required=False),
    ask("unasked", "number", when="false"),
    {"key": "note", "type": "notice", "text": "Hello."},
    ask("kids", "group", repeat={}, questions=[ask("age", "number"), ask("pet", required=False)]),
]
VALUES = {
    "age": 40,
    "name": "Zoë Acme",
    "born": "2009-06-17",
    "visit": "2027-07-01",
    "at": "09:30",
    "smokes": False,
    "sleep": "Often",
    "rooms": 2,
    "foods": ["Nuts", "Eggs", {"other": "Kiwi"}],
    "budget": {"min": "100", "max": "500", "currency": "USD"},
    "grid": {"day": "never", "night": "often"},
    "home": {"street": "1 Mill Lane", "city": "Leeds"},
    "kids": [{"age": 4, "pet": "Cat"}, {"age": 7}],
    "ref": "17",
}


def with_value(expression):
    return journey(*QUESTIONS, {"key": "it", "type": "computed", "value": expression}, hidden=["ref"])


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("{age} >= 40 and not {smokes}", True),
        ("{age} / 3 * 3 = 40", True),
        ("round({age} / 3, 1) - 0.3", 13),
        ("0.1 + 0.2", 0.3),
        ("{age} / 0", None),
        ("{name} = 'ZOË ACME' and {name} contains 'acme' and starts_with({name}, 'zo')", True),
        ("text({name}, ' is ', {age})", "Zoë Acme is 40"),
        ("length({name})", 8),
        ("age({born})", 17),
        ("years_between({born}, {visit})", 18),
        ("months_between({visit}, today())", 0),
        ("days_between(today(), {visit})", 15),
        ("{visit} - today()", 15),
        ("{visit} + 31", "2027-08-01"),
        ("{visit} > '2027-06-30' and {at} < '10:00'", True),
        ("{sleep} = 'often' and {sleep} != 'never'", True),
        ("{rooms} * 10", 20),
        ("score({sleep}) + score({foods}) + score({grid})", 8),
        ("contains({foods}, 'Nuts') and count({foods}) = 3", True),
        ("other({foods})", "Kiwi"),
        ("{budget} <= 500 and {budget} >= 100", True),
        ("{budget} < 300 or {budget} >= 300", False),
        ("{budget} * 2", None),
        ("{grid.night} = 'often' and {home.city} = 'leeds'", True),
        ("count({kids}) * 100 + sum({kids.age})", 211),
        ("{kids[1].age} - min({kids.age}) + max({kids.age}, 1) + average({kids.age})", 15.5),
        ("count({kids.pet})", 1),
        ("{kids[5].age}", None),
        ("{skipped} + 1", None),
        ("sum({skipped}, {unasked}, 1)", 1),
        ("{skipped} = 1 or {skipped} < 1 or {skipped} >= 1", False),
        ("{skipped} != 1", True),
        ("answered({skipped}) or answered({unasked})", False),
        ("asked({skipped}) and not asked({unasked}) and asked({note})", True),
        ("if({smokes}, 'yes', 'no')", "no"),
        ("number({ref}) + 1", 18),
        ("999999999999 * 999999999999", None),
    ],
)
def test_an_expression_has_its_value(expression, value):
    played = play(with_value(expression), **VALUES)

    assert (played["refused"], played["computed"].get("it")) == ({}, value)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("{aeg} > 1", r"no question.*“aeg”\. Did you mean \{age\}"),
        ("{pet}", r"Did you mean \{kids.pet\}"),
        ("{name} > 3", "Type mismatch: {name} is text, where a number is needed"),
        ("{age} = 'old'", "Type mismatch: 'old' is text"),
        ("{smokes} = 'yes'", "where true or false is needed"),
        ("{age} and true", "Type mismatch"),
        ("{age} + {name}", "Type mismatch"),
        ("{sleep} = 'Sometimes'", "not one of the options: never, often"),
        ("{rooms} = 'Two'", "Write its value, '2'"),
        ("{foods} = 'Nuts'", "Test it with contains"),
        ("{visit} > 'tomorrow'", "like '2027-03-04'"),
        ("age({age})", "where a date is needed"),
        ("score({name})", "no options with a score"),
        ("{home.planet}", "no part or entry “planet”"),
        ("{note}", "has no answer"),
        ("if(true, 1, 'one')", "Type mismatch"),
        ("round()", "takes 2 values"),
        ("shout({name})", "no function “shout”"),
        ("option.value", "Only a filter"),
    ],
)
def test_publishing_names_a_mistake_at_its_question(expression, cause):
    with pytest.raises(InvalidJourney, match=rf"number 17 \(it\), value: .*{cause}"):
        with_value(expression)
