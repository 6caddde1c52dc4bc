import json

import pytest
from django.core.management import call_command
from fhir.resources.R4B.bundle import Bundle

from chat.interview.definitions.publishing import publish
from chat.interview.respondent.commands import start_interview
from tests.interview.definitions.playing import imported
from tests.interview.definitions.questionnaires import CHECK_UP, coding
from tests.interview.workspace import clinic
from tests.support.talk import Talk, new_guest
from tests.web.views.people import signed_in


@pytest.fixture
def talk(worker_loop, transactional_db):
    visitor = new_guest()
    return Talk(worker_loop, visitor, start_interview(visitor, version=publish(imported(CHECK_UP)[0])))


def responses(capsys, slug):
    call_command("export_answers", slug, format="fhir")
    text = capsys.readouterr().out
    Bundle.model_validate_json(text)
    return [entry["resource"] for entry in json.loads(text).get("entry", [])]


def without_text(value):
    return json.loads(
        json.dumps(value), object_hook=lambda one: {k: v for k, v in one.items() if k != "text"}
    )


def answered(link_id, *answers):
    return {"linkId": link_id, "answer": list(answers)}


def test_a_response_has_the_link_ids_nesting_and_codings_of_its_questionnaire(talk, capsys):
    pills = ["yes", "Aspirin", "yes", "08:00", "yes", "20:00", "no", "yes", "Iron", "no", "no"]
    for reply in ["4 March 1985", "70.5", "kg", "yes", "5", *pills, "back, knee", "Baker"]:
        talk.say(reply)
    talk.say("1 June 2026 at 9am")
    talk.say("Often")
    [response] = responses(capsys, "check-up")
    weight = {"value": 70.5, "unit": "kg", "system": "http://unitsofmeasure.org", "code": "kg"}
    times = answered("taken", {"valueTime": "08:00:00"}, {"valueTime": "20:00:00"})
    assert (response["questionnaire"], response["status"]) == (
        "https://example.org/check-up|2",
        "in-progress",
    )
    assert without_text(response["item"]) == [
        {
            "linkId": "1",
            "item": [
                answered("born", {"valueDate": "1985-03-04"}),
                answered("weight", {"valueQuantity": weight}),
                answered("smokes", {"valueBoolean": True, "item": [answered("daily", {"valueInteger": 5})]}),
            ],
        },
        {"linkId": "pills", "item": [answered("pill", {"valueString": "Aspirin"}), times]},
        {"linkId": "pills", "item": [answered("pill", {"valueString": "Iron"})]},
        answered("hurts", {"valueCoding": coding("back")}, {"valueCoding": coding("knee")}),
        answered("job", {"valueCoding": {"display": "Baker"}}),
        answered("seen", {"valueDateTime": "2026-06-01T09:00:00+00:00"}),
        answered("sleep", {"valueCoding": coding("often")}),
        answered("sum", {"valueInteger": 2}),
    ]


def test_any_journey_exports_by_its_keys(transactional_db, capsys):
    ids = clinic.fill()
    found = responses(capsys, "test")
    assert [response["id"] for response in found] == list(map(str, ids))
    assert "age" in {item["linkId"] for item in found[0]["item"]}


def test_a_grid_is_a_group_and_money_is_a_quantity(start_journey, capsys):
    grid = {"key": "g", "type": "matrix", "question": "?", "rows": ["Food"], "options": ["Good", "Bad"]}
    talk = start_journey(grid, {"key": "m", "type": "money", "question": "?"})
    talk.say("food: good")
    talk.say("$5")
    rows, money = without_text(responses(capsys, "test")[0]["item"])
    assert rows["item"] == [answered("g.Food", {"valueCoding": {"code": "Good", "display": "Good"}})]
    assert money["answer"][0]["valueQuantity"]["code"] == "USD"


def test_a_journey_with_no_interviews_is_an_empty_bundle(db, capsys):
    publish(imported(CHECK_UP)[0])
    assert responses(capsys, "check-up") == []


def test_the_inbox_offers_it_for_a_journey_that_came_from_fhir(talk):
    talk.say("4 March 1985")
    clinic.fill()
    operator = signed_in(is_staff=True, is_superuser=True)
    assert "answers.fhir" in operator.get("/manage/check-up/inbox/").text
    assert "answers.fhir" not in operator.get("/manage/test/inbox/").text
