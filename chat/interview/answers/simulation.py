"""Plays a set of answers through a journey's logic, storing nothing."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.answers.answer_sheet import AnswerSheet
from chat.interview.answers.frames import Frame
from chat.interview.answers.rows import DisplayItem, Row
from chat.interview.answers.walk import Walk
from chat.interview.definitions.outline import Outline, Place
from chat.interview.definitions.schema import JourneySpec
from chat.interview.expressions.values import as_text
from chat.interview.models import Answer
from chat.interview.question_types.group import Group
from chat.interview.reading.outcomes import Unclear, Value

NO_VALUE: tuple[Any, ...] = (None, "", [], {})


def simulate(spec: JourneySpec, values: Mapping[str, Any], today: date) -> dict[str, Any]:
    """Returns what `journey simulate` prints for one set of values, which are as in the JSON export."""
    hidden = hidden_in(spec, values)
    walk = Simulation(spec.outline, values, hidden, today)
    sheet = AnswerSheet(spec, walk)
    return {
        "asked": walk.asked,
        "computed": {value.path: value.value for value in sheet.all_derived() if value.path not in hidden},
        "ending": sheet.ending.item.key if sheet.ending and not walk.has_stopped else None,
        "refused": walk.refused,
    }


def hidden_in(spec: JourneySpec, values: Mapping[str, Any]) -> dict[str, str]:
    return {key: _as_hidden(values[key]) for key in spec.hidden if values.get(key) not in NO_VALUE}


class Simulation(Walk):
    """Takes each answer from the values as its question is reached, so one walk is enough."""

    def __init__(
        self, outline: Outline, values: Mapping[str, Any], hidden: Mapping[str, str], today: date
    ) -> None:
        self.values = values
        self.asked: list[str] = []
        self.refused: dict[str, str] = {}
        self.has_stopped = False
        super().__init__(outline, {}, hidden, today)

    def answer_to(self, row: Row) -> Answer | None:
        if self.has_stopped:
            return None
        given = self.given_in(row.frame).get(row.place.item.key)
        if row.entry:
            return Answer(state=Answer.State.ANSWERED, value=row.entry.number <= len(given or ()))
        self.asked.append(row.path)
        if given in NO_VALUE:
            self.has_stopped = row.question.required
            return None if self.has_stopped else Answer(state=Answer.State.SKIPPED)
        outcome = row.accept(row.question.load(given))
        if isinstance(outcome, Value):
            return Answer(state=Answer.State.ANSWERED, value=outcome.value)
        assert isinstance(outcome, Unclear)
        self._refuse(row.path, outcome.question)
        return None

    def repeat(self, place: Place, group: Group, frame: Frame, groups: tuple[DisplayItem, ...]) -> None:
        assert group.repeat
        given = self.given_in(frame).get(group.key) or []
        if not isinstance(given, list) or not all(isinstance(entry, dict) for entry in given):
            self._refuse(frame.path_of(place), _("This must be a list of objects, one for each entry."))
        super().repeat(place, group, frame, groups)
        if not self.has_stopped and len(given) > group.repeat.max:
            problem = _("There can be up to %(limit)s.") % {"limit": group.repeat.max}
            self._refuse(frame.path_of(place), problem)
            frame.unfinished.add(group.key)

    def _refuse(self, path: str, problem: str) -> None:
        if not self.has_stopped:
            self.refused[path], self.has_stopped = problem, True

    def given_in(self, frame: Frame) -> Mapping[str, Any]:
        if not (frame.parent and frame.entry):
            return self.values
        entries = self.given_in(frame.parent).get(frame.entry.group.key)
        entry = entries[frame.entry.number - 1 : frame.entry.number] if isinstance(entries, list) else []
        return entry[0] if entry and isinstance(entry[0], dict) else {}


def _as_hidden(value: Any) -> str:
    return as_text(value) if isinstance(value, bool) else str(value)
