"""Walks a journey's items against a set of answers, to find what applies. It needs no database.

Each item applies, does not apply, or is *pending*: that depends on a question that has yet to be answered.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from datetime import date
from itertools import count

from django.utils.translation import gettext as _

from chat.interview.answers.frames import Frame
from chat.interview.answers.rows import REMOVED, DisplayItem, Entry, Row, follow_up_path
from chat.interview.definitions.limits import MAX_ITEMS
from chat.interview.definitions.outline import Outline, Place
from chat.interview.expressions.evaluation import evaluate, holds
from chat.interview.expressions.values import PENDING, Pending
from chat.interview.models import Answer
from chat.interview.question_types.alert import Alert
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.computed import Computed
from chat.interview.question_types.ending import Ending
from chat.interview.question_types.group import Group
from chat.interview.question_types.long_text import LongText
from chat.interview.question_types.section import Section
from chat.interview.question_types.yes_no import YesNo

Applies = bool | Pending


class Walk:
    """Goes through the items once, on creation, and keeps the rows and passages that apply."""

    def __init__(
        self,
        outline: Outline,
        answers: Mapping[str, Answer],
        hidden: Mapping[str, str | None],
        today: date,
        follow_ups: Mapping[str, str] = {},
    ) -> None:
        self.outline, self.answers, self.follow_ups = outline, answers, follow_ups
        self.alerts: list[str] = []  # The names of those whose conditions hold.
        self.rows: list[Row] = []
        self.passages: list[DisplayItem] = []
        self.pending_questions = 0
        self.has_pending = False
        self.first_pending: int | None = None  # The number of rows before anything that is pending.
        self.ending: DisplayItem | None = None
        self.end_position = len(outline.places)  # Of the first ending that applies, or that may.
        self._goes_on: Applies = True
        self._section: DisplayItem | None = None
        self._size = 0
        self.top = Frame(outline.scope, today, hidden={key: hidden.get(key) for key in outline.hidden})
        self._visit_all(None, self.top, True, ())
        self._indexes = {row.path: index for index, row in enumerate(self.rows)}

    def row(self, path: str) -> Row | None:
        return self.rows[self._indexes[path]] if path in self._indexes else None

    def again(self, answers: Mapping[str, Answer], follow_ups: Mapping[str, str]) -> "Walk":
        """Returns the walk for those answers. It reuses this one if all that differs stands alone."""
        changed = [answer for key, answer in answers.items() if self.answers.get(key) is not answer]
        if follow_ups == self.follow_ups and self.answers.keys() <= answers.keys():
            if not changed:
                return self
            if len(changed) == 1 and (row := self.row(changed[0].key)) and self.stands_alone(row):
                return self._with_row_answered(row, answers)
        return Walk(self.outline, answers, self.top.hidden, self.top.today, follow_ups)

    def stands_alone(self, row: Row) -> bool:
        """Returns whether the row's answer bears on nothing else in the walk, nor on whether it applies."""
        is_in_a_list = (
            row.entry or row.frame.entry or row.follows or follow_up_path(row.path, 1) in self.follow_ups
        )
        return not (is_in_a_list or row.place in self.outline.named or "filter" in row.place.expressions)

    def _with_row_answered(self, old: Row, answers: Mapping[str, Answer]) -> "Walk":
        """Returns a copy with that row replaced. Rows keep their frame, since none looks up that answer."""
        walk, row = copy(self), replace(old, problem="")
        walk.answers, walk.rows = answers, self.rows.copy()
        row.answer = walk.answer_to(row)
        walk.rows[self._indexes[row.path]] = row
        walk.top = replace(self.top, rows={**self.top.rows, row.path: row})
        return walk

    def answer_to(self, row: Row) -> Answer | None:
        """Returns the stored answer, unless a change to an earlier one has made it unacceptable."""
        answer = self.answers.get(row.path)
        if answer and answer.state == Answer.State.ANSWERED and not row.entry:
            row.problem = row.problem_with_stored(answer.value)
        return None if row.problem else answer

    def _visit_all(
        self, parent: Place | None, frame: Frame, within: Applies, groups: tuple[DisplayItem, ...]
    ) -> None:
        for place in self.outline.walking_order[parent]:
            self._size += 1
            item = place.item
            if isinstance(item, Alert):  # It holds nothing up, and no ending comes before it.
                if within is True and item.condition and holds(item.condition, frame) is True:
                    self.alerts.append(place.name)
                continue
            is_computed = isinstance(item, Computed)  # Its turn may come out of order, so endings pass it by.
            applies = self._applies(place, frame, within if is_computed else _both(within, self._goes_on))
            if isinstance(item, Question):
                applies = self._question(place, frame, applies, groups)
            elif isinstance(item, Group):
                self._group(place, item, frame, applies, groups)
            elif is_computed:
                value = evaluate(place.expressions["value"], frame) if applies is True else None
                frame.computed[item.key] = value
            else:
                self._passage(place, frame, applies)
            frame.statuses[item.key] = applies
            self.has_pending |= applies is PENDING or frame.computed.get(item.key) is PENDING
            if applies is PENDING and not is_computed and self.first_pending is None:
                self.first_pending = len(self.rows)

    def _applies(self, place: Place, frame: Frame, within: Applies) -> Applies:
        if within is False:
            return False
        applies = _both(within, holds(place.item.condition, frame)) if place.item.condition else within
        # Its words cannot be shown until the answers in them are known.
        if applies is True and any(frame.value_of(piped) is PENDING for _field, piped in place.piped):
            return PENDING
        return applies

    def _question(
        self, place: Place, frame: Frame, applies: Applies, groups: tuple[DisplayItem, ...]
    ) -> Applies:
        if applies is True:
            row = Row(frame.path_of(place), place, frame, self._section, groups)
            applies = row.has_options_left(self.answers.get(row.path))
        if applies is True:
            row.answer = self.answer_to(row)
            frame.rows[place.item.key] = row
            row.is_private = place.name in self.outline.private
            self.rows.append(row)
            if self.follow_ups and row.answer and row.answer.state == Answer.State.ANSWERED:
                self._add_follow_ups(row)
        self.pending_questions += applies is PENDING
        return applies

    def _add_follow_ups(self, row: Row) -> None:
        for number in count(1):
            if (path := follow_up_path(row.path, number)) not in self.follow_ups:
                return
            place = _follow_up(row, number, self.follow_ups[path])
            follow_up = Row(path, place, row.frame, row.section, row.groups, answer=self.answers.get(path))
            follow_up.follows, follow_up.is_private = row, row.is_private
            row.follow_up_rows.append(follow_up)
            self.rows.append(follow_up)

    def _passage(self, place: Place, frame: Frame, applies: Applies) -> None:
        passage = DisplayItem(frame.path_of(place), place, frame, len(self.rows))
        if isinstance(place.item, Ending):
            if applies is not False:
                self.end_position = min(self.end_position, place.position)
                self._goes_on = False if applies is True else PENDING
                self.ending = passage if applies is True else None
        elif applies is True:
            self.passages.append(passage)
            if isinstance(place.item, Section):
                self._section = passage

    def _group(
        self, place: Place, group: Group, frame: Frame, applies: Applies, groups: tuple[DisplayItem, ...]
    ) -> None:
        heading, outer_section = (
            DisplayItem(frame.path_of(place), place, frame, len(self.rows)),
            self._section,
        )
        if applies is True and group.fewest and (group.question or group.help or group.image):
            self.passages.append(heading)
        if not groups and outer_section is None and (group.question or group.label):
            self._section = heading
        if not group.repeat:
            self._visit_all(place, frame, applies, (*groups, heading))
        elif applies is True:
            self.repeat(place, group, frame, (*groups, heading))
        elif applies is PENDING:
            self.pending_questions += 1
            self._count_an_entry(place)
        self._section = outer_section

    def repeat(self, place: Place, group: Group, frame: Frame, groups: tuple[DisplayItem, ...]) -> None:
        """Walks each entry. Whether there is one more is itself an answer, at the path of that entry.

        An entry keeps its number in the path when one before it is removed, so that no path is reused.
        """
        assert group.repeat
        assert place.inner
        entries = frame.entries[group.key] = []
        first_row, pending_before = len(self.rows), self.pending_questions
        for index in count():
            path = f"{frame.path_of(place)}[{index}]"
            if (stored := self.answers.get(path)) and stored.value == REMOVED:
                continue
            is_needed = len(entries) < group.fewest
            is_full = len(entries) >= group.repeat.max or (self._size > MAX_ITEMS and not stored)
            if self._goes_on is PENDING:  # The entries that are needed will come, unless it ends here.
                size = sum(isinstance(inner.item, Question) for inner in place.descendants())
                self.pending_questions += max(group.fewest - len(entries), 0) * size + (not is_full)
            if self._goes_on is not True or (is_full and not is_needed):
                break
            entry = Entry(path, group, len(entries) + 1, entries, is_needed)
            gate = Row(path, place, frame, self._section, groups, entry=entry, unworded=_gate(group, entry))
            gate.is_private = place.name in self.outline.private
            gate.answer = (
                Answer(key=path, state="answered", value=True) if is_needed else self.answer_to(gate)
            )
            self.rows.append(gate)
            frame.first_gates.setdefault(group.key, gate)
            if gate.answer is None and not entries:
                self._count_an_entry(place)
            if not (gate.answer and gate.answer.value):
                break
            entries.append(inner := Frame(place.inner, frame.today, frame, entry))
            self._visit_all(place, inner, True, groups)
        if self.pending_questions > pending_before or not all(row.answer for row in self.rows[first_row:]):
            frame.unfinished.add(group.key)

    def _count_an_entry(self, place: Place) -> None:
        """Counts the questions of an entry that may come, so that a yes does not set the progress back."""
        self.pending_questions += 1 + sum(isinstance(inner.item, Question) for inner in place.descendants())
        if self.first_pending is None:
            self.first_pending = len(self.rows)


def _gate(group: Group, entry: Entry) -> Question:
    is_first = entry.number == 1
    words = group.question if is_first else group.another or _("Is there another one to add?")
    shown = {"help": group.help, "image": group.image} if is_first else {}
    return _YES_OR_NO.replace(key=group.key, label=group.label, question=words, **shown)


def _follow_up(row: Row, number: int, words: str) -> Place:
    """Returns a place for the follow-up. It has no words yet if it is due and none are written for it."""
    place, probe = row.place, row.worded.probe
    assert probe
    words = words or probe.written(number)
    question = _OPEN_QUESTION.replace(
        key=place.item.key, question=words, label=words, verbatim=not probe.goal
    )
    return Place(
        question, place.indexes, place.position, follow_up_path(place.name, number), place.scope, place.parent
    )


def _both(one: Applies, other: Applies) -> Applies:
    if one is False or other is False:
        return False
    return True if one is True and other is True else PENDING


_YES_OR_NO = YesNo.model_validate({"key": "gate", "type": YesNo.name, "question": "?", "other": False})
_OPEN_QUESTION = LongText.model_validate(
    {"key": "follow_up", "type": LongText.name, "question": "?", "required": False}
)
