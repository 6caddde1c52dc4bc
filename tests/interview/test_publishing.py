import json

import pytest
from django.core.management import CommandError, call_command

from chat.conversation.errors import Refusal
from chat.interview.bundled import load_bundled_journey
from chat.interview.models import Journey
from chat.interview.publishing import publish, read_journey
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
    assert sum(bool(q.card_options) for q in Journey.objects.get().published.questions.all()) == 8
    changed = publish_journey(NAME, slug="onboarding")
    load_bundled_journey()
    assert Journey.objects.get().published == changed


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ([NAME, NAME], "key 'name'"),
        ([SEATS, KIND], "not an earlier question"),
        ([KIND, {**SEATS, "when": {"key": "kind", "is": "Charity"}}], "not an option"),
        ([KIND, {**SEATS, "when": {"key": "kind", "at_least": 2}}], "not a number"),
        ([NAME, {"key": "x"}], "number 2, question"),
        ([{**NAME, "type": "colour"}], "not one of text"),
        ([{**KIND, "options": []}], "at least two options"),
        ([{**BUDGET, "options": ["Lots", "$5"]}], "'Lots' cannot be read as money"),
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
