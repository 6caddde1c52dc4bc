"""Reads and shows values through a question of the type that is named."""

from functools import cache
from unittest import mock

from django.utils import timezone

from chat.interview.question_types.base.registry import load_item
from chat.interview.reading.outcomes import Unsure, Value

QUESTION_TYPES = ("text", "number", "money", "url", "email", "date", "yes_no", "choice")


@cache
def question_of(type, options=(), multi=False, allow_other=True):
    settings = {"options": list(options), "multi": multi, "other": allow_other}
    return load_item({"key": "it", "question": "It?", "type": type, **settings})


def hear(typed, type, *, options=(), today=None, **settings):
    with mock.patch.object(timezone, "localdate", return_value=today or timezone.localdate()):
        return question_of(type, tuple(options), **settings).hear(typed)


def likeliest(heard):
    """Returns the value that is stored at once, or by a tap on the first reading."""
    return Value(heard.readings[0].value) if isinstance(heard, Unsure) else heard


def display(value, type):
    return question_of(type).as_typed(value)
