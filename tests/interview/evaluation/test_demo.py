import io

import pytest
from django.core.management import CommandError, call_command

from chat.interview.evaluation import demo
from chat.interview.models import Interview, Journey
from chat.interview.respondent.commands import start_interview
from chat.interview.signals import interview_completed
from tests.support.talk import new_guest, publish_journey


@pytest.fixture(autouse=True)
def _few(transactional_db, monkeypatch):
    monkeypatch.setattr(demo, "INTERVIEWS", 12)


def run(*arguments):
    call_command("demo", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def test_it_fills_the_workspace_with_marked_answers_and_tells_nobody(admin_client):
    heard = []
    interview_completed.connect(hear := lambda **details: heard.append(details))
    assert "/manage/demo/inbox/" in run()
    interview_completed.disconnect(hear)

    assert {*Interview.objects.values_list("status", flat=True)} == {"completed", "in_progress"}
    assert heard == []
    assert "generated answers" in admin_client.get("/manage/demo/inbox/").text
    assert "A repair" in admin_client.get("/manage/demo/findings/").text
    assert "not a person" in admin_client.get(f"/manage/demo/inbox/{Interview.objects.first().pk}/").text

    assert "gone too" in run("--remove")
    assert not Journey.objects.exists()


def test_peoples_own_answers_stay():
    run()
    theirs = start_interview(new_guest(), version=Journey.objects.get().published)

    assert "The journey stays" in run("--remove")
    assert Interview.objects.get().pk == theirs.pk


def test_an_operators_journey_of_that_name_is_left_alone():
    publish_journey({"key": "name", "question": "Your name?"}, slug="demo")

    with pytest.raises(CommandError, match="already"):
        run()
    assert "no generated" in run("--remove")
    assert Journey.objects.get().published.title == "A test"
