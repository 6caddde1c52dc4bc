import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sheets import SKIPPED, ask, journey, play, sheet

AGE = ask("age", "number", min=0, max=120)
MINOR = {"key": "minor", "type": "ending", "when": "{age} < 18", "text": "Ask a parent."}
THANKS = {"key": "thanks", "type": "ending", "text": "Thanks."}
DOSES = ask("doses", "group", repeat={"max": 2}, questions=[ask("mg", "number")])
MEDICINES = ask("medicines", "group", repeat={"max": 3}, questions=[ask("name"), DOSES])


def paths(rows):
    return [row.path for row in rows]


@pytest.mark.parametrize(
    ("asked", "test", "value", "applies"),
    [
        (ask("a"), {}, "anything", True),
        (ask("a"), {"is": ["retail"]}, "Retail", True),
        (ask("a"), {"is": "tail"}, "Retail", False),
        (ask("a"), {"is_not": "Retail"}, SKIPPED, False),
        (
            ask("a", "choice", multi=True, options=["Print", "Search"]),
            {"is": ["Search"]},
            ["Print", "Search"],
            True,
        ),
        (ask("a", "choice", options=["Retail", "Food"]), {"is_not": ["Retail"]}, {"other": "Charity"}, True),
        (ask("a", "yes_no"), {"is": [True]}, False, False),
        (ask("a", "number"), {"is": ["3"]}, 3, True),
        (ask("a", "number"), {"at_least": 10}, 10, True),
        (ask("a", "money"), {"at_least": 1000}, {"min": None, "max": "5000", "currency": None}, False),
        (ask("a", "money"), {"at_most": 5000}, {"min": "1000", "max": None, "currency": None}, False),
        (ask("a", "money"), {"at_least": 1, "at_most": 5000}, {"amount": "5000", "currency": "USD"}, True),
    ],
)
def test_a_condition_of_format_1_keeps_its_meaning(asked, test, value, applies):
    spec = journey(asked, ask("b", when={"key": "a", **test}))

    assert bool(sheet(spec, {"a": value}).row("b")) is applies


def test_a_question_does_not_apply_once_the_one_that_it_hangs_on_has_ceased_to():
    spec = journey(ask("a"), ask("b", when={"key": "a"}), ask("c", when={"key": "b"}))

    assert paths(sheet(spec, {"a": SKIPPED, "b": "kept"}).rows) == ["a"]


def test_nothing_is_asked_past_a_question_that_may_yet_apply():
    spec = journey(AGE, ask("name"), ask("job", when="{age} > 16"), ask("town"))

    assert (paths(sheet(spec).askable), paths(sheet(spec).remaining)) == (
        ["age", "name"],
        ["age", "name", "town"],
    )
    assert paths(sheet(spec, {"age": 30}).askable) == ["name", "job", "town"]


def test_one_false_operand_settles_a_condition_while_another_is_pending():
    spec = journey(AGE, ask("name"), ask("job", when="{age} > 16 and {name} != 'x'"), ask("town"))

    assert paths(sheet(spec, {"age": 3}).askable) == ["name", "town"]


def test_nothing_applies_past_an_ending_that_applies_or_may():
    spec = journey(AGE, MINOR, ask("job"), THANKS)

    assert paths(sheet(spec, {"job": "Vet"}).rows) == ["age"]
    early, late = sheet(spec, {"age": 12, "job": "Vet"}), sheet(spec, {"age": 40, "job": "Vet"})
    assert (paths(early.rows), early.ending.path, early.ends_early) == (["age"], "minor", True)
    assert (late.ending.path, late.ends_early) == ("thanks", False)
    assert sheet(spec, {"age": 40}).ending is None


def test_a_repeat_asks_for_another_until_its_most():
    spec, values, asked = journey(MEDICINES), {}, []
    while remaining := sheet(spec, values).askable:
        asked.append(path := remaining[0].path)
        values[path] = path != "medicines[1]" if path.endswith("]") else 1

    assert asked == [
        "medicines[0]",
        "medicines[0].name",
        "medicines[0].doses[0]",
        "medicines[0].doses[0].mg",
        "medicines[0].doses[1]",
        "medicines[0].doses[1].mg",
        "medicines[1]",
    ]


def test_the_fewest_entries_are_not_asked_for():
    spec = journey(ask("kids", "group", repeat={"min": 2}, questions=[ask("name")]))

    assert paths(sheet(spec).remaining) == ["kids[0].name", "kids[1].name", "kids[2]"]


def test_a_key_in_an_entry_hides_the_same_key_outside():
    inner = [ask("name"), ask("age", "number", question="How old is {name}, child of {parent}?")]
    spec = journey(ask("name"), ask("parent"), ask("kids", "group", repeat={}, questions=inner))
    values = {
        "name": "Outer",
        "parent": "Pat",
        "kids[0]": "removed",
        "kids[1]": True,
        "kids[1].name": "Inner",
    }

    row = sheet(spec, values).row("kids[1].age")

    assert (row.question.question, row.label) == ("How old is Inner, child of Pat?", "Kids 1 · Age")


def test_a_computed_value_can_stand_anywhere_in_its_list():
    double = {"key": "double", "type": "computed", "value": "{total} * 2"}
    total = {"key": "total", "type": "computed", "value": "{a} + {b}"}
    spec = journey(double, ask("a", "number"), ask("b", "number"), ask("why", when="{double} > 9"), total)

    assert play(spec, a=2, b=3, why="x") == {
        "asked": ["a", "b", "why"],
        "computed": {"double": 10, "total": 5},
        "ending": None,
        "refused": {},
    }


def test_a_check_refuses_a_value_and_reopens_one_that_an_edit_has_broken():
    end = ask("end", "date", check="{end} >= {start}", message="It cannot end before {start}.")
    spec = journey(ask("start", "date", required=False), end)

    assert play(spec, start="2027-05-02", end="2027-05-01")["refused"] == {
        "end": "It cannot end before 2 May 2027."
    }
    assert paths(sheet(spec, {"start": "2027-05-02", "end": "2027-05-01"}).remaining) == ["end"]
    assert play(spec, end="2027-05-01")["refused"] == {}, "Nothing could pass it once the start was skipped."


def test_a_filter_leaves_options_out_and_reopens_a_pick_that_it_no_longer_leaves():
    towns = [
        {"label": town, "data": {"land": land}}
        for town, land in [("Lyon", "fr"), ("Nice", "fr"), ("Ulm", "de")]
    ]
    town = ask("town", "choice", options=towns, other=False, filter="option.land = {land}")
    spec = journey(ask("land", "choice", options=["fr", "de", "is"]), town)

    assert sheet(spec, {"land": "fr"}).row("town").question.labels == ["Lyon", "Nice"]
    assert "changed" in sheet(spec, {"land": "de", "town": "Lyon"}).row("town").problem
    assert sheet(spec, {"land": "is"}).is_complete, "With no option left, it is not asked."
    assert "not one of the options" in play(spec, land="de", town="Lyon")["refused"]["town"]


def test_a_ranking_can_be_of_what_was_picked_before():
    options = ["Tea", "Milk", "Juice"]
    ranking = ask("order", "ranking", options=options, filter="contains({drinks}, option.value)")
    spec = journey(ask("drinks", "choice", multi=True, options=options), ranking)

    assert sheet(spec, {"drinks": ["Tea", "Juice"], "order": ["Juice", "Tea"]}).is_complete
    assert not sheet(spec, {"drinks": options, "order": ["Juice", "Tea"]}).is_complete


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.randoms(use_true_random=False))
def test_the_progress_goes_back_only_for_another_entry(random):
    items = [ask("q0", "yes_no")]
    for number in range(1, 10):
        earlier = random.choice([item["key"] for item in items if item["type"] == "yes_no"])
        when = random.choice([{}, {"when": f"{{{earlier}}}"}, {"when": f"not {{{earlier}}}"}])
        inner = [ask("x", "yes_no"), ask("y", "yes_no", when="{x}")]
        kinds = [ask(f"q{number}", "yes_no"), ask(f"q{number}", "group", repeat={"max": 3}, questions=inner)]
        items.append(
            {**random.choices([*kinds, {"key": f"q{number}", "type": "ending"}], [6, 2, 1])[0], **when}
        )
    spec, values = journey(*items), {}

    while (before := sheet(spec, values)).remaining:
        row = before.askable[0]
        values[row.path] = random.random() < 0.6
        (done, total), (done_now, total_now) = before.progress, sheet(spec, values).progress
        is_another = row.entry and row.entry.number > 1 and values[row.path]
        assert done_now == done + 1
        assert total_now <= total or is_another
    assert before.progress[0] == before.progress[1]


@pytest.mark.parametrize(
    ("has_one", "titles"), [(False, [""]), (True, ["", "Medicines", ""])], ids=["empty", "filled"]
)
def test_a_repeat_has_a_heading_only_over_its_entries(has_one, titles):
    spec = journey(ask("a"), {**MEDICINES, "label": "Medicines"}, ask("b"))

    assert [part.title for part in sheet(spec, {"medicines[0]": has_one}).parts] == titles


def test_a_long_interview_is_listed_by_section_or_else_in_runs():
    section = {"key": "more", "type": "section", "text": "More"}
    spec = journey(
        *(ask(f"a{n}") for n in range(60)), section, ask("b"), ask("g", "group", questions=[ask("c")])
    )

    assert [(part.title, len(part.rows)) for part in sheet(spec).parts] == [
        ("Questions 1–25", 25),
        ("Questions 26–50", 25),
        ("Questions 51–60", 10),
        ("More", 2),
    ]


@pytest.mark.parametrize(
    ("check", "dose", "is_taken"),
    [
        ("{dose} <= 100 or {limit} > 0", 5000, False),
        ("{dose} <= 100 and {dose} <= {limit}", 5000, False),
        ("{dose} <= 100 and {dose} <= {limit}", 50, True),
    ],
)
def test_a_skipped_answer_excuses_only_the_part_of_a_check_that_needs_it(check, dose, is_taken):
    spec = journey(ask("limit", "number", required=False), ask("dose", "number", check=check))

    assert (play(spec, dose=dose)["refused"] == {}) == is_taken


def test_a_score_passes_over_text_and_an_extreme_has_no_value_for_a_range():
    scored = ask("mood", "choice", options=[{"label": "Low", "score": 2}, "High"])
    spec = journey(
        ask("days", "group", repeat={"max": 1}, questions=[ask("code"), scored]),
        ask("pay", "money"),
        {"key": "total", "type": "computed", "value": "score({days})"},
        {"key": "most", "type": "computed", "value": "max({pay}, 10)"},
    )

    played = play(spec, days=[{"code": "500", "mood": "Low"}], pay={"min": "5000"})

    assert (played["refused"], played["computed"]) == ({}, {"total": 2})


def test_answers_in_entries_and_computed_days_are_piped_as_people_read_them():
    spec = journey(
        ask("trips", "group", repeat={"max": 1}, questions=[ask("day", "date"), ask("paid", "yes_no")]),
        {"key": "after", "type": "computed", "value": "{trips[0].day} + 1"},
        ask("sure", question="{trips.day} / {trips[0].paid} / {after}"),
    )

    row = sheet(spec, {"trips[0]": True, "trips[0].day": "2027-01-02", "trips[0].paid": True}).row("sure")

    assert row.question.question == "2 January 2027 / Yes / 3 January 2027"


def test_an_option_that_stands_alone_does_so_in_each_row_of_a_matrix():
    options = ["Nuts", {"label": "None", "exclusive": True}]
    spec = journey(ask("grid", "matrix", rows=["Al"], options=options, multi=True))

    assert "cannot go with" in play(spec, grid={"Al": ["Nuts", "None"]})["refused"]["grid"]
