import pytest

from tests.interview.definitions.xlsform.forms import imported, item, play, row

QUESTIONS = [
    row("integer", "age"),
    row("integer", "blank"),
    row("text", "code"),
    row("text", "unsaid"),
    row("date", "born"),
    row("time", "woke"),
    row("select_one few", "rooms"),
    row("select_one yn or_other", "smokes"),
    row("select_multiple pets", "pets"),
    row("begin repeat", "kids", repeat_count=2),
    row("select_one few", "toys"),
    row("calculate", "place", calculation="position(..) * 10"),
    row("end repeat"),
]
VALUES = {
    "age": 41,
    "code": "AB-12",
    "born": "2027-02-01",
    "woke": "06:00",
    "rooms": "10",
    "smokes": {"other": "A pipe"},
    "pets": ["cat", "eel"],
    "kids": [{"toys": "2"}, {"toys": "10"}],
}
RESULTS = {
    "${age} div 2 - 1 - 1": 18.5,
    "-${age} mod 7": -6,
    "int(-${age} div 2)": -20,
    "floor(-${age} div 2) + ceiling(0.5) + abs(-2)": -18,
    "pow(2, 3) + sqrt(16)": 12,
    "pow(10, 999999999)": None,
    "${age} mod 0": None,
    "${blank} + 1": None,
    "coalesce(${blank}, 0) + 1": 1,
    "${blank} = '' and ${blank} = 'NaN' and ${blank} != 3 and not(${blank} < 3)": True,
    "${unsaid} = ${unsaid}": True,
    "${age} = '41' AND ${rooms} = 10 and ${rooms} > 2": True,
    "selected(${rooms}, '1')": False,
    "selected(${pets}, ‘eel’) and not(selected(${pets}, “dog”))": True,
    "${pets} = 'cat'": False,
    "selected(${pets}, 'CAT')": False,
    "selected('a bc', 'b')": False,
    "count-selected(${pets})": 2,
    "concat(${pets}, '/', selected-at(${pets}, 1), 'n’t')": "cat eel/eeln’t",
    "jr:choice-name(selected-at(${pets}, 0), '${pets}')": "Cat",
    "if(${smokes} = 'other', ${smokes_other}, '')": "A pipe",
    "if(${age} > 50, 1, null)": None,
    r"regex(${code}, '[A-Z]{2}[\d-.]+') and not(regex(${code}, 'AB'))": True,
    "substr(${code}, 3, string-length(${code}))": "12",
    "today() - ${born}": 31,
    "date(${born} + 28)": "2027-03-01",
    "${born} > '2027-01-31' and ${born} <= now() and ${born} < today() - 30": True,
    "format-date(${born}, '%e/%m/%Y')": "1/02/2027",
    "decimal-time(${woke})": 0.25,
    "sum(${toys}) + count(${kids}) + max(${place})": 34,
    "join('+', ${toys})": "2+10",
    "indexed-repeat(${place}, ${kids}, 1)": 10,
    "indexed-repeat(${toys}, ${kids}, count(${kids}))": "10",
    "indexed-repeat(${toys}, ${kids}, 0)": None,
    "../age + /data/age": 82,
}


@pytest.fixture(scope="module")
def computed():
    sums = [row("calculate", f"it_{index}", calculation=text) for index, text in enumerate(RESULTS)]
    spec, losses = imported(*QUESTIONS, *sums)
    assert losses == []
    values = play(spec, **VALUES)["computed"]
    return {text: values.get(f"it_{index}") for index, text in enumerate(RESULTS)}


@pytest.mark.parametrize("xpath", RESULTS)
def test_a_calculation_means_what_it_does_in_odk(computed, xpath):
    assert computed[xpath] == RESULTS[xpath]


def test_relevant_applies_to_questions_and_groups():
    spec, _losses = imported(
        row("select_one yn", "works"),
        row("begin_group", "job", relevant="${works} = 'yes'"),
        row("integer", "hours"),
        row("text", "why", relevant="${hours} > 60"),
        row("end_group"),
    )

    assert play(spec, works="no")["asked"] == ["works"]
    assert play(spec, works="yes", hours=70)["asked"] == ["works", "hours", "why"]


def test_a_constraint_becomes_limits_and_a_check():
    spec, _losses = imported(
        row("integer", "age", constraint=".>0 and .<=120 and . != 13", constraint_message="Not that.")
    )

    assert (item(spec, "age").min, item(spec, "age").max, item(spec, "age").check) == (1, 120, "{age} != 13")
    assert play(spec, age=13)["refused"] == {"age": "Not that."}


def test_a_filter_reads_the_choices_columns():
    towns = [
        {"list_name": "towns", "name": name, "label": "Centre", "Zone Code": zone}
        for name, zone in [("a", 1), ("b", "2")]
    ]
    spec, losses = imported(
        row("integer", "zone"),
        row("select_one towns", "town", choice_filter="zone_code=${zone}"),
        choices=towns,
    )

    assert losses == []
    assert play(spec, zone=2, town="b")["refused"] == {}
    assert "town" in play(spec, zone=2, town="a")["refused"]


@pytest.mark.parametrize(
    "xpath",
    [
        "pulldata('a', 'b', 'c', ${age}) = 1",
        "${nobody} = 1",
        "${later} = 1",
        "${age} >",
        "random() < 0.5",
        "regex(${age}, '(?=1)')",
        "${lost} = 1",
        "not(" * 2000 + "${age}" + ")" * 2000,
        "coalesce(" * 50 + "${age}" + ", 1)" * 50,
    ],
    ids=lambda xpath: xpath[:20],
)
def test_a_condition_that_cannot_be_carried_is_named(xpath):
    spec, losses = imported(
        row("integer", "age"),
        row("calculate", "lost", calculation="${lost} + 1"),
        row("text", "job", relevant=xpath),
        row("integer", "later"),
    )

    assert item(spec, "job").when is None
    assert losses[-1].startswith(
        "“Job” (job): It always applies, and can be skipped, since its condition is left out"
    )


def test_a_test_for_a_choice_that_does_not_exist_is_named():
    _spec, [loss] = imported(row("select_one yn", "works"), row("text", "job", relevant="${works} = 'Yes'"))

    assert "always false" in loss


def test_now_is_only_a_day_and_says_so():
    spec, [loss] = imported(row("date", "born"), row("calculate", "days", calculation="now() - ${born}"))

    assert play(spec, born="2027-03-01")["computed"] == {"days": 3}
    assert "without the time of day" in loss
