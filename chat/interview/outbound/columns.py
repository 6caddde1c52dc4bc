"""A journey's answers as a table, over all of its published versions."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from chat.interview.answers.answer_sheet import make_sheet
from chat.interview.answers.indexing import ENDING
from chat.interview.definitions.publishing import spec_of
from chat.interview.definitions.schema import JourneySpec
from chat.interview.models import Answer, Interview, Journey
from chat.interview.question_types.base.options import Option
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.computed import Computed
from chat.interview.question_types.ending import Ending

FOLLOW_UPS = "(follow_ups)"  # In place of a part of an answer.


class Column(NamedTuple):
    key: str
    label: str
    parts: Sequence[str] = ("",)  # A spreadsheet gives each a column of its own.


class Columns:
    def __init__(self, journey: Journey) -> None:
        self.versions = {
            version.pk: version for version in journey.versions.exclude(number=None).order_by("number")
        }
        self.specs = {pk: spec_of(version) for pk, version in self.versions.items()}
        # In order of first appearance, so that a new version only ever adds columns at the end.
        columns = [column for spec in self.specs.values() for column in columns_of(spec)]
        self.latest = {column.key: column for column in columns}
        self.headings = list(dict.fromkeys((column.key, part) for column in columns for part in column.parts))

    def relabelled(self, name: str, question: Question) -> Question:
        """Returns the question with each option's newest label, so that renaming one splits no answers."""
        lists = _option_lists(question)
        if not lists:
            return question
        return question.replace(
            **{
                field: [one.replace(label=self._labels[name, field, one.id]) for one in options]
                for field, options in lists.items()
            }
        )

    @cached_property
    def renamed(self) -> dict[tuple[str, str], str]:
        """The newest label of each option that has had another, by its question and its value."""
        return {
            (place.name, option.id): newest
            for spec in self.specs.values()
            for place, question in spec.outline.questions
            for option in _option_lists(question).get("options", ())
            if (newest := self._labels[place.name, "options", option.id]) != option.label
        }

    @cached_property
    def _labels(self) -> dict[tuple[str, str, str], str]:
        return {
            (place.name, field, option.id): option.label
            for spec in self.specs.values()
            for place, question in spec.outline.questions
            for field, options in _option_lists(question).items()
            for option in options
        }

    def fill_sheets(self, interviews: Sequence[Interview]) -> None:
        """Gives each interview its sheet, with one query for them all."""
        answers: dict[Any, dict[str, Answer]] = defaultdict(dict)
        for answer in Answer.objects.filter(interview__in=[one.pk for one in interviews]).defer(
            "search_text"
        ):
            answers[answer.interview_id][answer.key] = answer
        for interview in interviews:
            interview.version = self.versions[interview.version_id]
            interview.cached_sheet = make_sheet(
                interview, self.specs[interview.version_id], answers[interview.pk]
            )


def columns_of(spec: JourneySpec) -> list[Column]:
    columns = [Column(key, key) for key in spec.hidden]
    for key, place in spec.outline.scope.places.items():
        item = place.item
        if isinstance(item, Question):
            columns.append(Column(key, str(item), [*item.columns, *([FOLLOW_UPS] if item.probe else [])]))
        elif place.inner or (isinstance(item, Computed) and item.export):
            columns.append(Column(key, str(item)))
    has_an_ending = any(isinstance(place.item, Ending) for place in spec.outline.places)
    return [*columns, *([Column(ENDING, _("Ending"))] if has_an_ending else [])]


def _option_lists(question: Question) -> dict[str, list[Option]]:
    fields = {name: getattr(question, name) for name in type(question).model_fields}
    return {
        name: one
        for name, one in fields.items()
        if isinstance(one, list) and one and isinstance(one[0], Option)
    }
