"""Reads and shows values through a question of the type that is named."""

from functools import cache
from unittest import mock

from django.utils import timezone

from chat.interview.question_types.base.registry import load_item

QUESTION_TYPES = ("text", "number", "money", "url", "email", "date", "yes_no", "choice")


@cache
def question_of(type, options=(), multi=False, allow_other=True):
    settings = {"options": list(options), "multi": multi, "other": allow_other}
    return load_item({"key": "it", "question": "It?", "type": type, **settings})


def parse(typed, type, *, options=(), today=None, **settings):
    with mock.patch.object(timezone, "localdate", return_value=today or timezone.localdate()):
        return question_of(type, tuple(options), **settings).read(typed)


def display(value, type):
    return question_of(type).show(value)
