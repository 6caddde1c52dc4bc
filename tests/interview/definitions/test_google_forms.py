import itertools
import random

import pytest

from chat.conversations import Refusal
from tests.interview.definitions.playing import imported, items_of, play_to_the_end, played


def form(*items, **fields):
    return {"formId": "1", "info": {"title": "Trip"}, "items": list(items), **fields}


def question(name, **fields):
    return {"title": name.title(), "questionItem": {"question": {"questionId": name, **fields}}}


def choice(name, *options, type="RADIO", **fields):
    listed = [{"value": option} if isinstance(option, str) else option for option in options]
    return question(name, choiceQuestion={"type": type, "options": listed}, **fields)


def page(name):
    return {"itemId": name, "title": name.title(), "pageBreakItem": {}}


def grid(*required):
    rows = [
        {"questionId": f"row{n}", "required": flag, "rowQuestion": {"title": f"Row {n}"}}
        for n, flag in enumerate(required)
    ]
    columns = {"type": "RADIO", "options": [{"value": "Good"}, {"value": "Bad"}]}
    return {
        "itemId": "grid",
        "title": "Rate",
        "questionGroupItem": {"questions": rows, "grid": {"columns": columns}},
    }


def worth(points, *right):
    return {"pointValue": points, "correctAnswers": {"answers": [{"value": value} for value in right]}}


TRIP = form(
    choice(
        "going",
        "Yes",
        {"value": "No", "goToSectionId": "last"},
        {"isOther": True, "goToAction": "SUBMIT_FORM"},
    ),
    page("plans"),
    question("day", dateQuestion={"includeYear": True}),
    question("keen", scaleQuestion={"high": 10, "lowLabel": "Not at all"}),
    question("stars", ratingQuestion={"ratingScaleLevel": 5, "iconType": "HEART"}),
    grid(True, True),
    choice("pack", "Hat", "Map", type="CHECKBOX", grading=worth(2, "Map")),
    page("last"),
    {"itemId": "0a1b2c3d", "title": "Note", "description": "2*3 {is} six", "textItem": {}},
    question("story", textQuestion={"paragraph": True}),
)


def test_each_kind_of_item_has_its_type():
    spec, _losses = imported(TRIP)
    items = items_of(spec)
    assert [item.type for item in items.values()] == [
        *("choice", "section", "date", "scale", "scale", "matrix", "choice"),
        *("section", "notice", "long_text", "computed"),
    ]
    assert (items["keen"].min, items["note"].source_id) == (0, "0a1b2c3d")
    assert items["note"].text == "**Note**\n\n2\\*3 {{is}} six"
    assert play_to_the_end(spec)["asked"][-1] == "story"


def test_other_can_have_a_rule_and_the_missing_section_settings_are_named():
    spec, [loss] = imported(TRIP)
    assert played(spec, going={"other": "Maybe"})["asked"] == ["going"]
    assert played(spec, going="No")["asked"] == ["going", "story"]
    assert "After section" in loss


@pytest.mark.parametrize("seed", range(8))
def test_every_set_of_answers_takes_the_route_that_the_rules_give(seed):
    chance, count = random.Random(seed), 4
    targets = [{value: chance.randint(at + 1, count) for value in "AB"} for at in range(count)]

    def option(value, to):
        return {
            "value": value,
            **({"goToAction": "SUBMIT_FORM"} if to == count else {"goToSectionId": f"s{to}"}),
        }

    parts = [
        [page(f"s{at}"), choice(f"q{at}", *map(option, to, to.values()))] for at, to in enumerate(targets)
    ]
    spec, _losses = imported(form(*itertools.chain(*parts)))
    for picks in itertools.product(["A", "B", None], repeat=count):
        route, at = [], 0
        while at < count:
            route.append(f"q{at}")
            at = targets[at].get(picks[at], at + 1)
        assert played(spec, **{f"q{at}": pick for at, pick in enumerate(picks)})["asked"] == route


@pytest.mark.parametrize("rule", [{"goToAction": "RESTART_FORM"}, {"goToSectionId": "gone"}])
def test_a_rule_that_cannot_be_followed_is_named(rule):
    _spec, [loss] = imported(form(choice("again", {"value": "Yes", **rule}, "No")))
    assert loss.startswith("“Again” (again): “Yes” leads")


def test_a_quiz_adds_up_its_points():
    spec, losses = imported(
        form(
            choice("one", "A", "B", grading=worth(1, "B")),
            choice("many", "A", "B", "C", type="CHECKBOX", grading=worth(2, "A", "B")),
            question("city", textQuestion={}, grading=worth(4, "Oslo", "Christiania")),
        )
    )
    assert (played(spec, one="B", many=["A", "B"], city="Oslo")["computed"], losses) == ({"score": 7}, [])
    assert played(spec, one="A", many=["A", "B", "C"])["computed"] == {"score": 0}


def test_a_grid_whose_rows_differ_is_a_group_of_choices():
    [group] = imported(form(grid(True, False)))[0].questions
    assert [(row.source_id, row.required) for row in group.questions] == [("row0", True), ("row1", False)]


def test_a_form_that_collects_addresses_asks_for_one():
    spec, _losses = imported(form(choice("a", "A"), settings={"emailCollectionType": "RESPONDER_INPUT"}))
    assert spec.questions[0].type == "email"


def test_too_many_questions_are_refused():
    with pytest.raises(Refusal, match="1,001 questions"):
        imported(form(*[question("a", textQuestion={})] * 1001))
