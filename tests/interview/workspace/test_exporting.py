import csv
import json
from copy import deepcopy
from datetime import datetime, time
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from chat.engine.commands.turns import answer_card
from chat.interview.models import Interview
from chat.interview.respondent import commands
from tests.interview.workspace import clinic
from tests.support.sheets import ask
from tests.support.talk import form


def download(person, suffix, **query):
    async def read(response):
        return b"".join([chunk async for chunk in response])

    return async_to_sync(read)(person.get(f"/manage/test/answers.{suffix}", **query))


def sheets(content):
    book = openpyxl.load_workbook(BytesIO(content))
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    return {
        sheet.title: [dict(zip(next(sheet.values), row, strict=True)) for row in [*sheet.values][1:]]
        for sheet in book
    }


def test_a_workbook_has_typed_cells_a_column_for_each_pick_and_a_sheet_for_each_repeat(operator, ids):
    book = sheets(download(operator, "xlsx"))
    first, second, third, unfinished = book["Answers"]
    assert unfinished["Pills"] is None  # They were not asked, which is not the same as having none.
    wanted = {
        "Age": 41,
        "Born": datetime(1985, 3, 4),
        "Hurts": "Back, Knee",
        "Hurts: Back": 1,
        "Hurts: Lower Back": 0,
        "Risk": 20,
        "Pills": 2,
        "ward": "Ward é",
    }
    assert wanted.items() <= first.items() and isinstance(first["Started (UTC)"], datetime)
    assert (second["Ending"], third["Name"], third["Age"]) == ("We are sorry.", "=Zoë", None)
    assert [[*row.values()] for row in book["Pills"]] == [
        [str(ids[0]), 1, 5],
        [str(ids[0]), 2, 20],
        [str(ids[2]), 1, 1],
    ]


def test_the_other_types_are_typed_too_with_codes_or_labels(operator, start_journey):
    options = [{"value": 1, "label": "Poor"}, {"value": 2, "label": "Good"}]
    typed = {
        "rent": "€900",
        "at": "14:30",
        "ok": "yes",
        "rank": "Good, Poor",
        "grid": "Food: Good",
        "markup": "<r>x</r>",
    }
    talk = start_journey(
        ask("rent", "money"),
        ask("at", "time"),
        ask("ok", "yes_no"),
        ask("rank", "ranking", options=options),
        ask("grid", "matrix", rows=["Food"], options=options),
        ask("markup"),
    )
    for key, text in typed.items():
        commands.correct_as_staff(talk.id, key=key, text=text)
    [labels], [codes] = (
        sheets(download(operator, "xlsx", **query))["Answers"] for query in ({}, {"codes": ""})
    )
    wanted = {
        "Rent": 900,
        "Rent: Currency": "EUR",
        "At": time(14, 30),
        "Ok": "Yes",
        "Rank: Good": 1,
        "Grid: Food": "Good",
        "The person’s time zone": "UTC",
    }
    assert wanted.items() <= labels.items() and labels["Markup"].strip() == "<r>x</r>"
    assert {"rent.currency": "EUR", "ok": True, "rank.1": 2, "grid.Food": 2}.items() <= codes.items()


def test_exports_hold_what_is_filtered_under_the_newest_labels(operator, ids):
    questions = deepcopy(clinic.QUESTIONS)
    questions[3]["options"][2] = {"value": "Knee", "label": "Knees"}
    clinic.publish(questions)
    where = {"where": "hurts:is:Knee"}
    assert [one["id"] for one in json.loads(download(operator, "json", **where))] == [
        str(ids[0]),
        str(ids[2]),
    ]
    rows = csv.DictReader(download(operator, "csv", **where).decode("utf-8-sig").splitlines())
    assert [row["hurts"] for row in rows] == ["Back, Knees", "Knees"]
    assert [row["Hurts: Knees"] for row in sheets(download(operator, "xlsx", **where))["Answers"]] == [1, 1]


def test_the_csv_names_the_viewers_zone_except_at_the_admins_address(operator, journey):
    Interview.objects.update(started_at="2027-01-04T23:30Z")
    operator.client.cookies["journey_zone"] = "Asia/Tokyo"
    assert b",2027-01-05 08:30:00+09:00," in download(operator, "csv")
    moved = operator.get(f"/admin/interview/journey/{journey.pk}/answers.csv").url
    assert moved.endswith("?times=bare") and b",2027-01-04 23:30:00," in download(
        operator, "csv", times="bare"
    )


def test_the_zip_has_each_file_in_its_interviews_folder(operator, start_journey):
    talk = start_journey(ask("cv", "file"))
    files = [SimpleUploadedFile("my: cv.html", b"Hello")]
    answer_card(talk.visitor, talk.id, call_id=talk.cards[0].call_id, data=form(), files=files)
    archive = ZipFile(BytesIO(download(operator, "zip")))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        f"{talk.id}/cv my_ cv.html.txt": b"Hello"
    }


def test_the_command_writes_a_workbook_to_a_file(ids, tmp_path):
    call_command(
        "export_answers",
        "test",
        "--format=xlsx",
        f"--output={tmp_path / 'a.xlsx'}",
        "--time-zone=Europe/Oslo",
    )
    assert "Started (Europe/Oslo)" in sheets((tmp_path / "a.xlsx").read_bytes())["Answers"][0]
    with pytest.raises(CommandError, match="--output"):
        call_command("export_answers", "test", "--format=xlsx")
