import csv
import json

from django.core.management import call_command

from tests.interview.questions import BUDGET, KIND, NAME


def export(capsys, format):
    call_command("export_answers", "test", format=format)
    return capsys.readouterr().out


def test_json_lists_interviews_oldest_first_without_unsettled_questions(start_journey, capsys):
    first, second = start_journey(BUDGET, NAME), start_journey(BUDGET, NAME)
    first.say("about $5k")
    budget = {"state": "answered", "value": {"amount": "5000", "currency": "USD"}, "said": "about $5k"}
    assert json.loads(export(capsys, "json")) == [
        {"id": str(first.id), "status": "in_progress", "answers": {"budget": budget}},
        {"id": str(second.id), "status": "in_progress", "answers": {}},
    ]


def test_csv_keeps_its_columns_across_versions_and_its_formulas_inert(start_journey, capsys):
    start_journey(NAME).say("=1+1")
    start_journey(KIND, NAME).tap("Retail")
    header, first, second = csv.reader(export(capsys, "csv").splitlines())
    assert (header[-2:], first[-2:], second[-2:]) == (["name", "kind"], ["'=1+1", ""], ["", "Retail"])
