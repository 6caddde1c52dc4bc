import json
from importlib.resources import files

import pytest
from django.core.management import CommandError, call_command

from chat.engine.errors import Refusal
from chat.interview.definitions.bundled import load_bundled_journey
from chat.interview.definitions.journey_file import read_journey
from chat.interview.definitions.publishing import publish, spec_of
from chat.interview.models import Journey
from tests.interview.questions import BUDGET, KIND, NAME, SEATS
from tests.support.talk import publish_journey

pytestmark = pytest.mark.django_db


def test_an_exported_journey_imports_as_the_same_version(capsys):
    version = publish_journey(NAME, KIND, SEATS, BUDGET, pace="quick")
    call_command("export_journey", "test")
    assert publish(read_journey(capsys.readouterr().out.encode())) == version


def test_importing_a_changed_file_publishes_a_new_version(tmp_path):
    publish_journey(NAME)
    (tmp_path / "j.json").write_text(json.dumps({"slug": "test", "title": "New", "questions": [KIND]}))
    call_command("import_journey", tmp_path / "j.json")
    assert Journey.objects.get().published.number == 2


def test_the_bundled_journey_is_loaded_once_and_an_operators_changes_stay():
    load_bundled_journey()
    assert sum(bool(q.labels) for q in spec_of(Journey.objects.get().published).questions) == 8
    changed = publish_journey(NAME, slug="onboarding")
    load_bundled_journey()
    assert Journey.objects.get().published == changed
    Journey.objects.all().delete()
    load_bundled_journey()
    assert not Journey.objects.exists()


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ([NAME, NAME], "name., key: An earlier question"),
        ([SEATS, KIND], "not an earlier question"),
        ([KIND, {**SEATS, "when": {"key": "kind", "is": "Charity"}}], "not an option"),
        ([KIND, {**SEATS, "when": {"key": "kind", "at_least": 2}}], "not a number"),
        ([{**NAME, "type": "number"}, {**KIND, "when": {"key": "name", "is": "2k"}}], "Write it as 2000"),
        ([NAME, {"key": "x"}], "number 2 .x., question"),
        ([{**NAME, "type": "colour"}], "not one of address"),
        ([{**KIND, "options": []}], "needs options"),
        ([{**BUDGET, "options": ["Lots", "$5"]}], "“Lots” cannot be read as money"),
    ],
)
def test_a_mistake_is_named(questions, cause):
    with pytest.raises(Refusal, match=cause):
        publish_journey(*questions)


def test_the_commands_name_what_is_missing(tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        call_command("import_journey", tmp_path / "absent.json")
    with pytest.raises(CommandError, match="no journey 'absent'"):
        call_command("export_answers", "absent")


EXAMPLE = files("chat.interview").joinpath("journeys/law-practice.json").read_text()


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        EXAMPLE.encode("utf-16-be"),
        f"```json\n{EXAMPLE}```\n".replace('"format": 1', '"format": "1"').encode(),
        EXAMPLE.replace('"key"', '" Key"')
        .replace('"choice"', '"Choice "')
        .replace('"law-p', '" Law-P')
        .encode(),
    ],
    ids=[
        "BOM and CRLF",
        "UTF-16",
        "UTF-16 with no mark",
        "from a chat",
        "spaces and capitals",
    ],
)
def test_a_file_imports_the_same_however_it_was_saved(saved):
    assert read_journey(saved) == read_journey(EXAMPLE.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"slug": "a",\n “title”: 1}', "line 2, column 2: '“title"),
        ('{"slug": "a", "Slug": "b"}', "twice"),
        ("", "empty"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause_and_the_place(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_journey(text.encode())


@pytest.mark.parametrize("command", [["import_journey"], ["simulate", "test"]])
def test_json_in_a_code_page_is_refused_with_the_place_and_how_to_save_it(tmp_path, command):
    publish_journey(NAME)
    (tmp_path / "j.json").write_bytes('{"slug": "a",\n "title": "Café"}'.encode("cp1252"))
    with pytest.raises(CommandError, match=r"not UTF-8.*line 2, after .*Caf.*Save it again"):
        call_command(*command, tmp_path / "j.json")


@pytest.mark.parametrize("five", ["5.0", "5.00", "0.5e1"])
def test_a_whole_number_in_a_file_is_the_same_however_it_is_spelt(five):
    question = {"key": "n", "type": "choice", "question": "?", "options": [{"label": "A", "value": 5}]}
    text = json.dumps({"format": 2, "slug": "a", "title": "A", "questions": [question]})

    assert read_journey(text.replace("5", five).encode()) == read_journey(text.encode())


def test_a_journey_is_duplicated_as_a_draft():
    publish_journey(NAME)
    call_command("duplicate_journey", "test", "second")
    copy = Journey.objects.get(slug="second")
    assert (copy.published, copy.draft["questions"]) == (None, [NAME])
