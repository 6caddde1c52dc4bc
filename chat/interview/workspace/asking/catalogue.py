"""Describes to the model the questions that it can ask about."""

from itertools import islice
from typing import Any

from django.utils.text import Truncator

from chat.interview.workspace.asking.scope import Scope
from chat.interview.workspace.inbox.conditions import operators_for
from chat.interview.workspace.inbox.fields import Field

QUESTIONS_A_PAGE, OPTIONS_A_PAGE, OPTIONS_WITH_A_QUESTION = 60, 100, 12
_LABEL_LENGTH = 200


def questions_of(scope: Scope, skip: int = 0) -> dict[str, Any]:
    listed = islice(scope.fields.values(), skip, skip + QUESTIONS_A_PAGE)
    return {"questions_in_all": len(scope.fields), "questions": [_describe(field) for field in listed]}


def options_of(field: Field, skip: int = 0, limit: int = OPTIONS_A_PAGE) -> dict[str, Any]:
    listed = field.menu[skip : skip + limit]
    return {"options_in_all": len(field.menu), "options": {name: shortened(label) for name, label in listed}}


def shortened(label: str) -> str:
    return Truncator(label).chars(_LABEL_LENGTH)


def _describe(field: Field) -> dict[str, Any]:
    described = {
        "key": field.name,
        "name": shortened(field.heading),
        "question": shortened(field.question.question) if field.question else "",
        "holds": str(field.type),
        "tests": " ".join(operators_for(field)),
    }
    return described | (options_of(field, limit=OPTIONS_WITH_A_QUESTION) if field.categories else {})
