import pytest

from chat.conversations import Refusal
from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.journey_file import write_journey
from chat.interview.definitions.validation import as_document, in_language
from tests.interview.definitions.playing import imported, items_of, play_to_the_end, played
from tests.interview.definitions.questionnaires import (
    CHECK_UP,
    SYSTEM,
    choice,
    coding,
    control,
    expression,
    extension,
    in_spanish,
    item,
    questionnaire,
    scored,
    unit,
    when,
)


def answer_to(link_id):
    return f"%resource.repeat(item).where(linkId='{link_id}').answer"


def test_a_questionnaire_plays_to_its_end_and_survives_its_own_file():
    spec, _losses = imported(CHECK_UP)
    assert play_to_the_end(spec)["asked"] == [
        *("born", "weight", "weight_unit", "smokes", "daily", "pills[0].pill"),
        *("pills[0].taken_list[0].taken", "hurts", "job", "seen", "sleep"),
    ]
    assert as_document(read_form(write_journey(as_document(spec)).encode())[0]) == as_document(spec)


def test_a_key_is_the_link_id_only_if_it_can_be_read():
    spec, _losses = imported(questionnaire(item("first-name"), item("/54126-8", text="Your last name")))
    assert [(one.key, one.source_id) for one in spec.questions] == [
        ("first-name", "first-name"),
        ("last_name", "/54126-8"),
    ]


@pytest.mark.parametrize(
    ("subject", "test", "shown", "hidden"),
    [
        (item("a", "boolean"), when("a", "=", answerBoolean=False), False, None),
        (item("a", "boolean"), when("a", "!=", answerBoolean=True), None, True),
        (item("a"), when("a", "exists", answerBoolean=False), None, "x"),
        (item("a", "integer"), when("a", ">=", answerInteger=3), 3, 2),
        (item("a", "date"), when("a", "<", answerDate="2000-01-01"), "1999-12-31", "2000-01-01"),
        (item("a", "time"), when("a", ">", answerTime="09:00:00"), "09:01", "09:00"),
        (choice("a", "x", "y"), when("a", "=", answerCoding={"code": "y"}), "y", "x"),
        (choice("a", "x", "y", repeats=True), when("a", "!=", answerCoding=coding("y")), ["x"], ["x", "y"]),
        (scored("a"), when("a", "<", answerCoding=coding("often")), "some", None),
        (item("a", "choice", answerValueSet="urn:x"), when("a", "=", answerCoding=coding("y")), "y", None),
    ],
)
def test_enable_when_decides_what_is_asked(subject, test, shown, hidden):
    spec, _losses = imported(questionnaire(subject, item("b", enableWhen=[test])))
    assert played(spec, a=shown)["asked"] == ["a", "b"]
    assert played(spec, a=hidden)["asked"] == ["a"]


@pytest.mark.parametrize(("behavior", "is_asked"), [("all", False), ("any", True)])
def test_several_tests_are_joined(behavior, is_asked):
    tests = [when(name, "exists", answerBoolean=True) for name in "ab"]
    form = questionnaire(item("a"), item("b"), item("c", enableWhen=tests, enableBehavior=behavior))
    assert ("c" in played(imported(form)[0], a="x")["asked"]) is is_asked


def test_a_test_from_outside_a_repeat_looks_at_every_entry():
    after = item("b", enableWhen=[when("a", "exists", answerBoolean=True)])
    spec, _losses = imported(questionnaire(item("rows", "group", item("a"), repeats=True), after))
    assert "b" in played(spec, rows=[{}, {"a": "x"}])["asked"]
    assert "b" not in played(spec, rows=[{}])["asked"]


@pytest.mark.parametrize(
    "fields",
    [
        {"enableWhen": [when("missing", "=", answerString="x")]},
        {"enableWhen": [when("later", "=", answerString="x")]},
        {"enableWhen": [when("a", "~", answerString="x")]},
        {"enableWhen": [when("a", "=", answerBoolean=True)]},
        {"extension": [expression("enableWhenExpression", "%patient.gender = 'female'")]},
    ],
)
def test_a_condition_that_is_lost_is_named_and_its_question_can_be_skipped(fields):
    spec, [loss] = imported(questionnaire(item("a"), item("b", required=True, **fields), item("later")))
    assert loss.startswith("“About b” (b): Its condition is not carried over")
    assert played(spec)["asked"] == ["a", "b", "later"]


def test_a_value_set_in_the_bundle_gives_options_scores_and_a_total():
    concepts = [coding("low"), coding("high", property=[{"code": "itemWeight", "valueDecimal": 3}])]
    resources = [
        {"resourceType": "CodeSystem", "url": SYSTEM, "concept": concepts},
        {"resourceType": "ValueSet", "url": "urn:levels", "compose": {"include": [{"system": SYSTEM}]}},
        questionnaire(item("a", "choice", answerValueSet="urn:levels|1"), scored("b")),
    ]
    spec, losses = imported({"resourceType": "Bundle", "entry": [{"resource": one} for one in resources]})
    assert (played(spec, a="High", b="often")["computed"], losses) == ({"total_score": 5}, [])


def test_a_score_that_is_not_a_number_is_named():
    mood = scored("mood")
    mood["answerOption"][1]["extension"][0]["valueDecimal"] = "n/a"
    assert imported(questionnaire(mood))[1] == [
        "“About mood” (mood): The score of “some” is not a number, so it counts as 0."
    ]


def test_an_outside_value_set_is_named_and_can_still_be_answered():
    spec, [loss] = imported(questionnaire(item("job", "choice", answerValueSet="urn:jobs", required=True)))
    assert "(job)" in loss and "urn:jobs" in loss and not played(spec, job="Baker")["refused"]


def test_fhirpath_gives_arithmetic_and_conditions():
    index = expression("calculatedExpression", f"({answer_to('kg')}.value / %m.power(2)).round(1)")
    spec, losses = imported(
        questionnaire(
            item("kg", "decimal"),
            item("m", "decimal"),
            item("bmi", "decimal", extension=[index]),
            item("diet", extension=[expression("enableWhenExpression", f"{answer_to('bmi')}.value != 25")]),
            extension=[expression("variable", f"{answer_to('m')}.value", name="m")],
        )
    )
    walk = played(spec, kg=90, m=1.8)
    assert (walk["computed"], walk["asked"][-1], losses) == ({"bmi": 27.8}, "diet", [])
    assert "diet" not in played(spec)["asked"]


def test_a_score_is_read_from_the_option_that_was_picked():
    options = "%questionnaire.item.where(linkId = 'a').answerOption"
    picked = f"{options}.where(valueCoding.code = {answer_to('a')}.valueCoding.code)"
    score = (
        f"{picked}.extension.where(url = 'http://hl7.org/fhir/StructureDefinition/ordinalValue').valueDecimal"
    )
    total = expression("calculatedExpression", "iif(%a.exists(), iif(%a.exists(), %a, 0) + 1, {})")
    form = questionnaire(
        scored("a"),
        item("t", "decimal", extension=[total]),
        extension=[expression("variable", score, name="a")],
    )
    spec, losses = imported(form)
    assert (played(spec, a="often")["computed"], played(spec)["computed"], losses) == ({"t": 3}, {}, [])


def test_extensions_give_limits_units_controls_and_hidden_items():
    limits = [extension("minValue", valueInteger=0), extension("maxValue", valueInteger=10)]
    low = item("low", "display", extension=[control("lower")])
    hidden = [extension("questionnaire-hidden", valueBoolean=True)]
    spec, losses = imported(
        questionnaire(
            item("pain", "integer", low, item("tip", "display"), extension=[*limits, control("slider")]),
            item("mass", "decimal", extension=[unit("kg"), extension("maxDecimalPlaces", valueInteger=1)]),
            item("site", extension=hidden, initial=[{"valueString": "North"}]),
            item("secret", extension=hidden, required=True),
        )
    )
    pain, mass, *_others = items_of(spec).values()
    assert (pain.type, pain.max, pain.min_label, pain.help) == ("scale", 10, "About low", "About tip")
    assert (mass.unit, losses) == ("kg", []) and "mass" in played(spec, mass=1.25)["refused"]
    walk = played(spec, mass=1.5)
    assert (walk["asked"], walk["computed"]) == (["pain", "mass"], {"site": "North"})


def test_translations_become_words_by_language():
    options = [{"valueCoding": coding("red", _display=in_spanish("Rojo"))}, {"valueCoding": coding("tan")}]
    colour = item("colour", "choice", _text=in_spanish("¿Color?"), prefix="1.", answerOption=options)
    spec, _losses = imported(questionnaire(colour, language="en-US", _title=in_spanish("Revisión")))
    spanish = in_language(spec, "es")
    [question] = spanish.questions
    assert (spanish.title, question.question, question.labels) == ("Revisión", "1. ¿Color?", ["Rojo", "Tan"])
    assert question.options[0].value == "red"


def test_groups_that_are_too_deep_keep_their_conditions():
    deep = item("g0", "group", item("b"), enableWhen=[when("a", "exists", answerBoolean=True)])
    for level in range(1, 9):
        deep = item(f"g{level}", "group", deep)
    spec, losses = imported(questionnaire(item("a"), deep))
    assert (played(spec)["asked"], played(spec, a="x")["asked"], losses) == (["a"], ["a", "b"], [])


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"resourceType": "Bundle"}, "no Questionnaire"),
        ({"resourceType": "Patient"}, "a FHIR Patient"),
        (questionnaire(item("a", required="perhaps")), "should be true or false"),
        (questionnaire(*[item("a")] * 1001), "1,001 questions"),
    ],
)
def test_a_refusal_gives_its_cause(document, cause):
    with pytest.raises(Refusal, match=cause):
        imported(document)
