"""An interview's answer sheet: the questions that apply to it, its answers, and what is left to ask."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from chat.conversations import Conversation, NotFound
from chat.interview.answers import recent_sheets
from chat.interview.answers.frames import Frame
from chat.interview.answers.rows import DisplayItem, Row
from chat.interview.answers.walk import Walk
from chat.interview.definitions.publishing import spec_of
from chat.interview.definitions.schema import JourneySpec
from chat.interview.expressions.piping import Escaping
from chat.interview.expressions.values import PENDING, as_text, to_json
from chat.interview.models import Answer, Interview
from chat.interview.question_types.computed import Computed
from chat.interview.question_types.notice import Notice

_ROWS_A_PART = 25  # Of a long journey or section, which is listed in parts.
_PARTS_NEARBY = 12


class Derived(NamedTuple):
    """A computed or a hidden value."""

    path: str
    label: str
    value: Any
    shown: str


class Part(NamedTuple):
    """The rows under one heading."""

    title: str
    rows: list[Row]

    @property
    def progress(self) -> tuple[int, int]:
        counted = [row for row in self.rows if not (row.follows or (row.entry and row.entry.is_needed))]
        return sum(row.answer is not None for row in counted), len(counted)


@dataclass(frozen=True)
class AnswerSheet:
    """The questions that apply, with their answers.

    An answer to one that has ceased to apply is kept in `answers`, in case it applies again.
    """

    spec: JourneySpec
    walk: Walk
    # Shared with the sheets that are made from this one, so that `reworded` need not start afresh.
    last_reworded: dict[str | None, Walk] = field(default_factory=dict)

    @property
    def answers(self) -> Mapping[str, Answer]:
        return self.walk.answers

    @property
    def follow_ups(self) -> Mapping[str, str]:
        return self.walk.follow_ups

    @property
    def rows(self) -> list[Row]:
        return self.walk.rows

    @property
    def greeting(self) -> str:
        text = self.spec.greeting
        return self.walk.top.fill(text, Escaping.MARKDOWN) if self.spec.pipes_answers else text

    @cached_property
    def remaining(self) -> list[Row]:
        return [row for row in self.rows if row.answer is None]

    @cached_property
    def askable(self) -> list[Row]:
        """The unanswered rows up to the first pending item, which may have to come before the rest."""
        return [row for row in self.rows[: self.walk.first_pending] if row.answer is None]

    @property
    def settled(self) -> list[Row]:
        """The rows to list as answers. Of a repeat's gates, that is only a no to its first entry."""
        return [
            row
            for row in self.rows
            if row.answer
            and row.is_listed
            and (not row.entry or (row.entry.number == 1 and not row.answer.value))
        ]

    @property
    def listed(self) -> list[Row]:
        """The rows that staff read: those that are settled, and those still to be asked."""
        shown = {*self.settled, *self.remaining}
        return [row for row in self.rows if row in shown and row.is_listed]

    @property
    def is_complete(self) -> bool:
        return not self.remaining

    @cached_property
    def progress(self) -> tuple[int, int]:
        """How many are settled, and of how many. Questions that may come are counted until they cannot."""
        done, applicable = Part("", self.rows).progress
        return done, applicable + self.walk.pending_questions

    @property
    def ending(self) -> DisplayItem | None:
        return self.walk.ending if self.is_complete else None

    @property
    def ends_early(self) -> bool:
        """Whether the ending that was reached has questions after it."""
        questions = self.spec.outline.questions
        return bool(self.ending and questions and questions[-1][0].position > self.ending.place.position)

    @cached_property
    def parts(self) -> list[Part]:
        parts: list[Part] = []
        for section, group in groupby(self.rows, lambda row: row.section):
            title, rows = section.title if section else "", list(group)
            if len(rows) == 1 and rows[0].entry and rows[0].name == title:
                title = ""  # An empty repeat's one row would only say its heading again.
            if parts and not (title or parts[-1].title):
                parts[-1].rows.extend(rows)
            else:
                parts.append(Part(title, rows))
        return [piece for part in parts for piece in _in_pieces(part)]

    @property
    def is_long(self) -> bool:
        """Whether there are too many rows to list at once."""
        return len(self.rows) > _ROWS_A_PART and len(self.parts) > 1

    @cached_property
    def current_part(self) -> Part | None:
        return next((part for part in self.parts if any(row.answer is None for row in part.rows)), None)

    @property
    def nearby_parts(self) -> list[Part]:
        """The current part and those around it, or with none the last few."""
        at = self.parts.index(self.current_part) if self.current_part else len(self.parts)
        start = max(min(at - _PARTS_NEARBY // 2, len(self.parts) - _PARTS_NEARBY), 0)
        return self.parts[start : start + _PARTS_NEARBY]

    def row(self, path: str) -> Row | None:
        return self.walk.row(path)

    def unseen_before(self, row: Row | None, seen: Collection[str]) -> list[DisplayItem]:
        """Returns the notices and headings to show before that row, or with None before the review."""
        end = self.rows.index(row) if row else len(self.rows)
        over_it = [row.section, *row.groups] if row else []
        return [
            passage
            for passage in self.walk.passages
            if passage.before_row <= end
            and passage.path not in seen
            # A bare heading says nothing once its questions are behind us.
            and (isinstance(passage.item, Notice) or passage.item.help or passage in over_it)
        ]

    def derived(self, frame: Frame | None = None) -> Iterator[Derived]:
        """Yields the hidden values, and the computed ones that are exported, of the interview or an entry."""
        frame = frame or self.walk.top
        yield from (Derived(key, key, text, text) for key, text in frame.hidden.items() if text is not None)
        for key, place in frame.scope.places.items():
            item, value = place.item, frame.computed.get(key)
            is_reached = place.position < self.walk.end_position and value is not PENDING
            if isinstance(item, Computed) and item.export and is_reached and to_json(value) is not None:
                label = f"{frame.entry} · {item}" if frame.entry else str(item)
                yield Derived(frame.path_of(place), label, to_json(value), as_text(value, labels=True))

    def all_derived(self) -> list[Derived]:
        frames = dict.fromkeys([self.walk.top, *(row.frame for row in self.rows if row.frame.entry)])
        return [value for frame in frames for value in self.derived(frame)]

    def with_answer(self, answer: Answer) -> "AnswerSheet":
        return self.with_answers({**self.answers, answer.key: answer})

    def with_answers(self, answers: Mapping[str, Answer]) -> "AnswerSheet":
        return self._walked(answers, self.follow_ups)

    def with_follow_ups(self, follow_ups: Mapping[str, str]) -> "AnswerSheet":
        return self._walked(self.answers, follow_ups)

    def without(self, path: str) -> "AnswerSheet":
        """Returns the sheet without the answer at that path, its follow-ups, or what is in its entry."""

        def stays(key: str) -> bool:
            return key != path and not key.startswith((f"{path}~", f"{path}."))

        return self._walked(
            {key: answer for key, answer in self.answers.items() if stays(key)},
            {key: words for key, words in self.follow_ups.items() if stays(key)},
        )

    def reworded(self, spec: JourneySpec) -> "AnswerSheet":
        """Returns the same answers under another wording of the journey, and in the active language."""
        top, language = self.walk.top, translation.get_language()
        if (last := self.last_reworded.get(language)) and last.outline is spec.outline:
            walk = last.again(self.answers, self.follow_ups)
        else:
            walk = Walk(spec.outline, self.answers, top.hidden, top.today, self.follow_ups)
        self.last_reworded[language] = walk
        return AnswerSheet(spec, walk)

    def _walked(self, answers: Mapping[str, Answer], follow_ups: Mapping[str, str]) -> "AnswerSheet":
        return replace(self, walk=self.walk.again(answers, follow_ups))


def sheet_of(interview: Interview) -> AnswerSheet:
    """Returns the interview's sheet, which is kept on the instance."""
    if interview.cached_sheet is None:
        interview.cached_sheet = recent_sheets.find(interview) or _read_sheet(interview)
    sheet: AnswerSheet = interview.cached_sheet
    return sheet


def _read_sheet(interview: Interview) -> AnswerSheet:
    answers = {answer.key: answer for answer in interview.answers.all()}
    if (
        interview.keeps_its_sheet
    ):  # The sheet outlives this transaction, and must not hold on to its instances.
        for answer in answers.values():
            Answer.interview.field.delete_cached_value(answer)
    sheet = make_sheet(interview, spec_of(interview.version, interview.language), answers)
    recent_sheets.keep(interview, sheet)
    return sheet


@contextmanager
def worded_for_staff(interview: Interview) -> Iterator[AnswerSheet]:
    """Yields the interview's sheet in its journey's main language, with the site's language active."""
    own, main = sheet_of(interview), spec_of(interview.version)
    differs = own.spec is not main or translation.get_language() != settings.LANGUAGE_CODE
    try:
        with translation.override(settings.LANGUAGE_CODE):
            interview.cached_sheet = own.reworded(main) if differs else own
            yield sheet_of(interview)
    finally:
        interview.cached_sheet = own


def make_sheet(interview: Interview, spec: JourneySpec, answers: Mapping[str, Answer]) -> AnswerSheet:
    walk = Walk(spec.outline, answers, interview.hidden, interview.started_on, interview.follow_ups)
    return AnswerSheet(spec, walk)


def ending_of(interview: Interview) -> DisplayItem | None:
    """Returns the ending that was reached. An optional question that came up after Confirm leaves it."""
    sheet = sheet_of(interview)
    return sheet.walk.ending if interview.status == Interview.Status.COMPLETED else sheet.ending


def interview_of(conversation: Conversation) -> Interview:
    try:
        return Interview.of(conversation)
    except Interview.DoesNotExist:
        raise NotFound(_("This conversation is not an interview.")) from None


def _in_pieces(part: Part) -> Iterator[Part]:
    if len(part.rows) <= 2 * _ROWS_A_PART:
        yield part
        return
    for start in range(0, len(part.rows), _ROWS_A_PART):
        rows = part.rows[start : start + _ROWS_A_PART]
        span = f"{start + 1}–{start + len(rows)}"
        yield Part(f"{part.title} ({span})" if part.title else _("Questions %(span)s") % {"span": span}, rows)
