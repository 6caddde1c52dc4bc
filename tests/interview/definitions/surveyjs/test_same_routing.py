"""An imported survey asks what survey-core asks, on the same answers."""

from tests.interview.definitions.surveyjs.generator import Generator
from tests.interview.definitions.surveyjs.parts import pages, question, read
from tests.interview.definitions.surveyjs.reference import assert_same, play_in_survey_core

NUMBER = {"inputType": "number"}
COLUMNS = [
    {"name": "used", "choices": ["yes", "no"]},
    {"name": "hours", "cellType": "text", **NUMBER, "visibleIf": "{row.used} = 'yes'"},
]
GARDEN = pages(
    [
        question("plants", "checkbox", choices=["roses", "beans", "moss"]),
        question("best", "dropdown", choicesFromQuestion="plants", choicesFromQuestionMode="selected"),
        question("pest", "radiogroup", choices=["slugs", {"value": "fly", "visibleIf": "{best} = 'roses'"}]),
        question("plot", "multipletext", items=[{"name": "wide", **NUMBER}, {"name": "long", **NUMBER}]),
        question("area", "expression", expression="{plot.wide} * {plot.long}"),
        question("helper", "boolean", visibleIf="{area} > 2"),
    ],
    [
        question("tools", "matrixdropdown", rows=["spade", "hoe"], columns=COLUMNS),
        question("sharp", "boolean", enableIf="{tools.hoe.hours} >= 2"),
        question(
            "hired", "matrixdynamic", rowCount=0, columns=[{"name": "cost", "cellType": "text", **NUMBER}]
        ),
        question("receipt", visibleIf="sumInArray({hired}, 'cost') > 2"),
        question("why", visibleIf="{size} = 'big'"),
    ],
    [question("notes", "comment")],
    triggers=[
        {"type": "setvalue", "expression": "{plot.wide} > 2", "setToName": "size", "setValue": "big"},
        {"type": "complete", "name": "pest", "operator": "equal", "value": "fly"},
    ],
)


def check(surveys, plays):
    for survey, played in zip(surveys, play_in_survey_core(surveys, plays), strict=True):
        spec, _losses = read(survey)
        for play in played:
            assert_same(spec, play)


def test_matrices_carried_choices_and_triggers_route_alike():
    assert read(GARDEN)[1] == []
    check([GARDEN], plays=20)


def test_generated_surveys_route_alike():
    surveys = [Generator(seed).survey() for seed in range(20)]
    lossless = [survey for survey in surveys if not any("Trigger" in one.where for one in read(survey)[1])]

    assert len(lossless) >= 16
    check(lossless, plays=4)
