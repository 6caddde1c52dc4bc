"""A sheet that is kept from tap to tap is the one that Postgres would give."""

import random

import pytest
from django.db import transaction

from chat.interview.answers import recent_sheets
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.indexing import index_interview
from chat.interview.models import Interview

PICK = {"type": "choice", "question": "Which?", "options": ["Red", "Blue"], "other": False}
QUESTIONS = [
    {**PICK, "key": "a"},
    {**PICK, "key": "b"},
    {**PICK, "key": "c", "when": "{a} = 'Red'"},
    {**PICK, "key": "d", "question": "You said {b}. And now?"},
    {
        "key": "e",
        "type": "group",
        "repeat": {"min": 1, "max": 1},
        "label": "Entry",
        "questions": [{**PICK, "key": "f"}],
    },
    {**PICK, "key": "g", "check": "{g} = 'Red' or {d} = 'Red'"},
    {**PICK, "key": "h"},
    {**PICK, "key": "i"},
    {"key": "same", "type": "computed", "value": "{h} = {b}"},
    {**PICK, "key": "j"},
]


def described(interview):
    sheet = sheet_of(interview)
    rows = [(row.path, row.question.question, row.shown, row.problem) for row in sheet.rows]
    by_key = {key: row.shown for key, row in sheet.walk.top.rows.items()}
    return rows, by_key, sheet.progress, sheet.all_derived(), {*interview.search_text.split("; ")}


def kept(talk):
    return described(Interview.of(talk.conversation))


def afresh(talk):
    interview = Interview.objects.get(pk=talk.id)
    index_interview(interview)
    return described(interview)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_taps_and_edits(seed, start_journey):
    talk, pick = start_journey(*QUESTIONS, format=2), random.Random(seed).choice
    while talk.cards:
        talk.tap("Red" if talk.cards[0].input["fieldName"] == "g" else pick(["Red", "Blue"]))
        assert kept(talk) == afresh(talk)
        talk.correct(
            pick([row.path for row in talk.sheet.settled if row.path != "g"]), selected=pick(["Red", "Blue"])
        )
        assert kept(talk) == afresh(talk)
    assert talk.conversation.interview.status == "review"


def test_after_a_change_that_was_rolled_back(start_journey):
    talk = start_journey(*QUESTIONS, format=2)
    with transaction.atomic():
        talk.tap("Red")
        transaction.set_rollback(True)

    assert sheet_of(Interview.of(talk.conversation)).answers == {}


def test_after_a_change_by_another_process(start_journey):
    talk = start_journey(*QUESTIONS, format=2)
    talk.tap("Red")
    before = Interview.of(talk.conversation)
    old = sheet_of(before)
    talk.correct("a", selected="Blue")
    recent_sheets.keep(before, old)

    assert sheet_of(Interview.of(talk.conversation)).row("a").shown == "Blue"


def test_an_erased_interview_is_forgotten(start_journey):
    talk = start_journey(*QUESTIONS, format=2)
    talk.tap("Red")
    interview = Interview.of(talk.conversation)
    assert recent_sheets.find(interview)

    talk.conversation.delete()
    assert recent_sheets.find(interview) is None
