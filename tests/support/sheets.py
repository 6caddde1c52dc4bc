"""Journeys and their answer sheets, with no database."""

from datetime import date

from chat.interview.answers.answer_sheet import AnswerSheet
from chat.interview.answers.simulation import simulate
from chat.interview.answers.walk import Walk
from chat.interview.definitions.validation import check
from chat.interview.models import Answer

TODAY = date(2027, 6, 16)
SKIPPED = object()


def ask(key, type="text", **settings):
    return {"key": key, "type": type, "question": f"{key.capitalize()}?", **settings}


def journey(*questions, **settings):
    return check({"format": 2, "slug": "test", "title": "A test", "questions": list(questions), **settings})


def sheet(spec, values={}, hidden={}):  # noqa: B006
    """`values` are the stored ones, by path."""
    answers = {
        path: Answer(key=path, state="skipped")
        if value is SKIPPED
        else Answer(key=path, state="answered", value=value)
        for path, value in values.items()
    }
    return AnswerSheet(spec, Walk(spec.outline, answers, hidden, TODAY))


def play(spec, **values):
    return simulate(spec, values, TODAY)
