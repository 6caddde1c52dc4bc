import asyncio
import json

import pytest

from chat.engine.errors import Conflict, TooMany
from chat.interview.reports.building import Reports
from chat.interview.reports.writer import write_report
from chat.interview.respondent import commands
from chat.testing import Hold, HttpError, Turn
from tests.interview.questions import BUDGET
from tests.support.interviewer import interviewer, report_sections
from tests.support.server import wait_for

REPORT = {"title": "Plan", "sections": [{"title": "Idea"}, {"title": "Mix", "kind": "split", "of": "budget"}]}


@pytest.fixture
def talk(start_journey):
    talk = start_journey(BUDGET, report=REPORT)
    talk.tap("Over $1,000")
    return talk


def reports(talk):
    return Reports(talk.conversation.interview)


def confirm(talk):
    commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)


def start_writing(talk):
    work = write_report(conversation=str(talk.id), report=reports(talk).latest.pk)
    return asyncio.run_coroutine_threadsafe(work, talk.loop)


def build(talk):
    commands.build_report(talk.visitor, talk.id)
    start_writing(talk).result(30)


def test_confirm_asks_for_one_report_however_often_it_is_pressed(claude, talk):
    with pytest.raises(Conflict, match="confirm them first"):
        commands.build_report(talk.visitor, talk.id)
    confirm(talk)
    confirm(talk)
    commands.build_report(talk.visitor, talk.id)
    assert len(reports(talk).all) == 1


def test_a_split_that_does_not_add_up_is_repaired(claude, talk):
    claude.add(
        lambda p: json.dumps(report_sections(p.settings.output_schema, (60, 40) if p.notes else (60, 30)))
    )
    confirm(talk)
    build(talk)
    assert "add up to 90" in claude.prompts[1].notes[0]
    report = reports(talk).finished
    assert [share["amount"] for share in report.sections[1]["shares"]] == ["Over $600", "Over $400"]
    assert report.output_tokens > 0


def test_a_changed_answer_makes_it_stale_and_a_guest_can_rebuild_it_twice(claude, talk):
    claude.add(interviewer)
    confirm(talk)
    build(talk)
    for amount in ("$200", "$300"):
        assert not reports(talk).is_stale
        talk.correct("budget", text=amount)
        assert reports(talk).is_stale
        build(talk)
    assert "$300" in claude.prompts[-1].said[0]
    talk.correct("budget", text="$400")
    with pytest.raises(TooMany):
        build(talk)


def test_a_failed_rebuild_keeps_the_earlier_report_and_can_be_retried(claude, talk):
    claude.add(interviewer)
    confirm(talk)
    build(talk)
    first = reports(talk).shown
    talk.correct("budget", text="$200")
    claude.add(HttpError(400, "the detail"))
    build(talk)
    assert reports(talk).shown == first and "the detail" in reports(talk).latest.problem
    build(talk)
    assert reports(talk).shown != first and not reports(talk).is_stale


def test_a_worker_that_was_given_up_for_dead_cannot_overwrite_its_successors_report(claude, talk):
    hold = Hold()
    split = {"text": "Old", "shares": [{"label": "All", "percent": 100, "why": ""}]}
    claude.add(
        Turn('{"section_1": {"text": "Old"}, "section_2": {', hold, json.dumps(split)[1:] + "}"), interviewer
    )
    confirm(talk)
    first = start_writing(talk)
    wait_for(lambda: reports(talk).latest.sections)
    start_writing(talk).result(30)
    hold.release()
    first.result(30)
    assert reports(talk).finished.sections[0]["text"] == "Words for **section_1**."


def test_without_a_model_nothing_is_built(talk):
    confirm(talk)
    assert reports(talk).all == []
    with pytest.raises(Conflict, match="needs an AI model"):
        commands.build_report(talk.visitor, talk.id)
