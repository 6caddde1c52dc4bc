import csv
import json

from django.core.management import call_command
from django.utils import timezone

from chat.interview.models import Interview
from tests.interview.questions import BUDGET, KIND, NAME


def export(capsys, format):
    call_command("export_answers", "test", format=format)
    return capsys.readouterr().out


def test_json_lists_interviews_oldest_first_without_unsettled_questions(start_journey, capsys):
    first, second = start_journey(BUDGET, NAME), start_journey(BUDGET, NAME)
    first.say("about $5k")
    budget = {"state": "answered", "value": {"amount": "5000", "currency": "USD"}, "said": "about $5k"}
    exported = json.loads(export(capsys, "json"))
    assert [{name: item[name] for name in ("id", "status", "answers")} for item in exported] == [
        {"id": str(first.id), "status": "in_progress", "answers": {"budget": budget}},
        {"id": str(second.id), "status": "in_progress", "answers": {}},
    ]


def test_csv_keeps_its_columns_across_versions_and_its_formulas_inert(start_journey, capsys):
    start_journey(NAME).say("=1+1")
    start_journey(KIND, NAME).tap("Retail")
    header, first, second = csv.reader(export(capsys, "csv").splitlines())
    assert (header[-2:], first[-2:], second[-2:]) == (["name", "kind"], ["'=1+1", ""], ["", "Retail"])


def test_batches_neither_drop_nor_repeat_interviews_that_started_together(start_journey, capsys, monkeypatch):
    monkeypatch.setattr("chat.interview.outbound.selection.BATCH", 2)
    ids = sorted(str(start_journey(NAME).id) for _ in range(5))
    Interview.objects.update(started_at=timezone.now())
    assert [item["id"] for item in json.loads(export(capsys, "json"))] == ids


def test_csv_suits_excel(start_journey, capsys):
    talk = start_journey(NAME, {"key": "n", "type": "number", "question": "?"})
    talk.tap(text='Söhne, "Ltd"\n@home')
    talk.say("-1,500.5")
    text = export(capsys, "csv")
    assert text.startswith("\ufeffid,") and text.endswith(',"Söhne, ""Ltd""\n@home",-1500.5\r\n')
