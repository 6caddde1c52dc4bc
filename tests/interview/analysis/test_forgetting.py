"""Erasure, changed answers and private questions."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from chat import conversations
from chat.interview.analysis import jobs
from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import interview_of, sheet_of
from chat.interview.models import Analysis, Evidence, Finding
from chat.interview.respondent import commands
from chat.models import Conversation
from tests.interview.analysis.conftest import SUMMARIES, THEMES, answer, counts, publish
from tests.support.analyst import analyst
from tests.support.sheets import ask


def change(interview_id):
    commands.correct_as_staff(interview_id, key="story", text="Nothing more")


def take_back(interview_id):
    with conversations.locked(interview_id) as conversation:
        storing.unanswer(interview := interview_of(conversation), sheet_of(interview).row("story"))
        interview.save()


def stored():
    return str([*Finding.objects.values(), *Evidence.objects.values(), *counts()]).lower()


every_way = pytest.mark.parametrize("deed", [conversations.erase, change, take_back])
both_kinds = pytest.mark.parametrize("page", [THEMES, SUMMARIES])


@every_way
def test_a_persons_quotes_go_at_once_with_a_theme_that_only_they_had(operator, claude, work, deed):
    publish()
    claude.add(analyst)
    theirs, _other = answer("I could not park. What a wait"), answer("A long wait")
    for page in (THEMES, SUMMARIES):
        operator.post(page, do="start")
    work()
    assert "park" in stored()
    deed(theirs)
    assert "park" not in stored()
    assert counts() == {"Long waits": 1}


@pytest.mark.parametrize(
    ("deed", "page"),
    [
        (conversations.erase, THEMES),
        (conversations.erase, SUMMARIES),
        (change, SUMMARIES),
        (take_back, THEMES),
    ],
)
def test_a_running_job_does_not_bring_them_back(operator, claude, while_the_model_reads, deed, page):
    publish()
    theirs, _other = answer("I could not park"), answer("So kind")
    operator.post(page, do="start")
    while_the_model_reads(lambda: deed(theirs))
    assert "park" not in stored() and "so kind" in stored()


def test_an_erasure_that_has_yet_to_commit_wins_too(operator, ids, work, monkeypatch):
    monkeypatch.setattr(jobs, "_WAITS_FOR_A_LOCK", (0.01,))
    operator.post(THEMES, do="start")
    with ThreadPoolExecutor(1) as pool, conversations.locked(ids[1]) as conversation:
        pool.submit(lambda: (work(), connection.close())).result(60)
        conversations.remove(conversation)
    assert "desk" not in stored() and counts() == {"Long waits": 1, "Kind staff": 2}


def test_a_change_to_another_answer_leaves_the_themes(operator, claude, work):
    publish(ask("age", "number"))
    claude.add(analyst)
    interview = answer("What a wait", age="4")
    operator.post(THEMES, do="start")
    work()
    commands.correct_as_staff(interview, key="age", text="5")
    work(minute_passes=True)
    assert counts() == {"Long waits": 1} and len(claude.requests) == 1


def test_an_answer_that_ceases_to_apply_loses_its_quotes(operator, claude, work):
    publish(ask("age", "number"), ask("why", when="{age} > 3"))
    claude.add(analyst)
    interview = answer("Fine", age="4", why="What a wait")
    operator.post("/manage/test/findings/themes/why/", do="start")
    work()
    assert counts() == {"Long waits": 1}
    commands.correct_as_staff(interview, key="age", text="2")
    assert counts() == {}


def test_being_read_does_not_put_off_retention(operator, ids, work):
    before = set(Conversation.objects.values_list("updated_at", "revision"))
    operator.post(THEMES, do="start")
    work()
    assert counts() and set(Conversation.objects.values_list("updated_at", "revision")) == before


def test_what_was_made_from_a_question_goes_when_it_becomes_private(operator, claude, work):
    publish(ask("town"))
    claude.add(analyst)
    answer("I could not park", town="Oslo")
    for page in (THEMES, SUMMARIES):
        operator.post(page, do="start")
    work()
    publish(ask("town"), private=True)
    assert stored() == "[]" and Analysis.objects.get().question == ""
    assert "A question was made private" in operator.get(SUMMARIES).text

    claude.reset(analyst)
    work(minute_passes=True)
    assert claude.requests == []
    operator.post(SUMMARIES, do="start")
    work()
    assert "oslo" in stored() and "park" not in json.dumps(claude.requests).lower()


def test_so_do_the_themes_of_a_question_that_once_piped_it_in(operator, claude, work):
    publish(ask("why", question="Why {story}?"))
    claude.add(analyst)
    answer("Cars", why="I could not park")
    operator.post("/manage/test/findings/themes/why/", do="start")
    work()
    assert counts() == {"Hard to park": 1}
    publish(ask("why"), private=True)
    assert stored() == "[]"


@both_kinds
def test_a_running_job_stores_nothing_of_what_has_become_private(
    operator, claude, while_the_model_reads, page
):
    publish()
    answer("I could not park")
    operator.post(page, do="start")
    while_the_model_reads(lambda: publish(private=True))
    assert stored() == "[]"


def test_a_running_job_stops_when_its_summaries_go(
    operator, claude, work, while_the_model_reads, monkeypatch
):
    monkeypatch.setattr(jobs, "SUMMARIES_AT_ONCE", 1)
    publish(ask("town"))
    claude.add(analyst)
    answer("Fine", town="Oslo")
    operator.post(SUMMARIES, do="start")
    work()
    for town in ("Bergen", "Bodø"):
        answer("Fine", town=town)
    while_the_model_reads(lambda: publish(ask("town"), private=True))
    assert (len(claude.requests), stored(), Analysis.objects.get().state) == (2, "[]", "made_private")


def test_answers_given_in_private_stay_so_when_the_question_no_longer_is(operator, claude, work):
    publish(private=True)
    answer("I could not park")
    publish()
    answer("So kind")
    claude.add(analyst)
    assert operator.get(THEMES).context["phrases"].people == 1
    for page in (THEMES, SUMMARIES):
        operator.post(page, do="start")
    work()
    assert len(claude.requests) == 2 and "park" not in json.dumps(claude.requests).lower()
