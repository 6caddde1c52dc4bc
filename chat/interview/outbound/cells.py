"""An interview's answers as the cells of a spreadsheet's row.

A cell holds plain words, unless they could also stand for another answer. Then it is `json:` and JSON.
"""

import json
from collections import defaultdict
from typing import Any

from chat.interview.answers.answer_sheet import ending_of, sheet_of
from chat.interview.answers.indexing import ENDING
from chat.interview.definitions.outline import Place
from chat.interview.expressions import piping
from chat.interview.expressions.values import Pick, flatten
from chat.interview.models import Answer, Interview
from chat.interview.outbound.columns import FOLLOW_UPS, Columns
from chat.interview.outbound.payload import answers_in
from chat.interview.question_types.base.options import ListQuestion
from chat.interview.question_types.base.question import Question
from chat.interview.reading.text import comparable

_ESCAPE = "json:"
_SEPARATOR = ", "


class _Labels:
    """What each label means in one question's columns, over all versions."""

    def __init__(self) -> None:
        self.has_lists = False
        self._values: dict[str, set[Any]] = {}

    def add(self, question: ListQuestion) -> None:
        """Adds one version's options. Call it oldest first, since a label keeps its first meaning."""
        found = question.value_type
        self.has_lists |= any(one.is_list for one in [found, *found.parts.values()])
        values = defaultdict(set)
        for option in question.options:
            values[comparable(option.label)].add(comparable(option.id))
        self._values = values | self._values

    def is_clear(self, pick: Pick) -> bool:
        """Returns whether the pick's words can mean nothing else."""
        words = pick.other or pick.label or str(pick.value)
        if self.has_lists and _SEPARATOR in words:
            return False
        # With no label, it is the person's own words or a model's suggestion.
        return self._values.get(comparable(words)) == ({comparable(str(pick.value))} if pick.label else None)


class Cells:
    def __init__(self, columns: Columns) -> None:
        self._states = {
            state.value: str(state.label) for state in (Answer.State.SKIPPED, Answer.State.UNKNOWN)
        }
        self._questions: dict[tuple[int, str], Question] = {}
        self._labels: dict[str, _Labels] = defaultdict(_Labels)
        for version_id, spec in columns.specs.items():
            for key, place in spec.outline.scope.places.items():
                if question := as_written(columns, place):
                    self._questions[version_id, key] = question
                    if isinstance(question, ListQuestion):
                        self._labels[key].add(question)

    def of(self, interview: Interview) -> dict[tuple[str, str], str]:
        """Returns the text of its row, by key and part. A repeat is one cell of JSON."""
        cells = {(ENDING, ""): ending.item.key} if (ending := ending_of(interview)) else {}
        for key, answer in answers_in(interview, sheet_of(interview).walk.top).items():
            value, question = answer["value"], self._questions.get((interview.version_id, key))
            if value is None:
                parts = dict.fromkeys(question.columns if question else [""], self._states[answer["state"]])
            elif question:
                parts = self._answer(question, value)
            else:
                parts = {"": self._other_value(value)}
            if answer.get("follow_ups"):
                parts[FOLLOW_UPS] = json.dumps(answer["follow_ups"], ensure_ascii=False)
            cells |= {(key, part): text for part, text in parts.items()}
        return cells

    def _answer(self, question: Question, value: Any) -> dict[str, str]:
        operand = question.operand(value) if isinstance(question, ListQuestion) else None
        cells = {}
        for part, text in question.cells(value).items():
            found = flatten(operand.get(part) if isinstance(operand, dict) else operand)
            picks = [one for one in found if isinstance(one, Pick)]
            if self._is_reserved(text) or not all(map(self._labels[question.key].is_clear, picks)):
                picked = value[part] if picks and part else value
                text = _escaped(picked if picks else text)
            cells[part] = text
        return cells

    def _other_value(self, value: Any) -> str:
        """Writes a hidden value, a computed one or a repeat."""
        if isinstance(value, str):
            return _escaped(value) if self._is_reserved(value) else value
        # Words typed under Other share their column with text, which could look like JSON.
        is_other = isinstance(value, dict) and value.keys() == {"other"}
        return _escaped(value) if is_other else json.dumps(value, ensure_ascii=False)

    def _is_reserved(self, text: str) -> bool:
        return not text or text in self._states.values() or text.startswith(_ESCAPE)


def as_written(columns: Columns, place: Place) -> Question | None:
    """Returns the question with its newest labels and its pipes left as `{key}`, the same for every row."""
    if not isinstance(place.item, Question):
        return None
    question = columns.relabelled(place.name, place.item)
    return question.worded(lambda text, _: piping.fill(text, str)) if place.pipes_answers else question


def _escaped(value: Any) -> str:
    return _ESCAPE + json.dumps(value, ensure_ascii=False)
