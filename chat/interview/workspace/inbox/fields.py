"""What interviews can be filtered, sorted and charted by: each question, computed value and hidden value."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import (
    Exists,
    F,
    FilteredRelation,
    FloatField,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    Value,
    lookups,
)
from django.db.models.fields.json import KeyTextTransform, KeyTransform
from django.db.models.functions import Cast, Collate, Left, NullIf
from django.utils.translation import gettext as _

from chat.interview.answers.indexing import ENDING, abbreviated
from chat.interview.definitions.logic import LogicCheck
from chat.interview.definitions.outline import Outline, Place
from chat.interview.expressions.values import TEXT, Kind, Type
from chat.interview.models import Answer, Interview, Journey
from chat.interview.outbound.columns import Columns
from chat.interview.question_types.base.question import ChartKind, Question
from chat.interview.question_types.computed import Computed
from chat.interview.question_types.ending import Ending

_LOOKUPS: dict[str, Any] = {
    "category": lookups.Exact,
    "words": lookups.Contains,
    "exact": lookups.Exact,
    "lt": lookups.LessThan,
    "lte": lookups.LessThanOrEqual,
    "gt": lookups.GreaterThan,
    "gte": lookups.GreaterThanOrEqual,
}
_ORDERED = (Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.DATETIME)
_MOST_CATEGORIES = 200  # A question with more is filtered by its words.


@dataclass(kw_only=True)
class Field:
    journey: Journey
    name: str
    label: str
    type: Type
    chart: ChartKind | None
    categories: Mapping[str, str]
    question: Question | None = None
    is_current: bool = True  # The published version has it.

    @property
    def heading(self) -> str:
        return self.label if self.is_current else _("%(name)s (no longer asked)") % {"name": self.label}

    @property
    def is_ordered(self) -> bool:
        """Whether its values are numbers, days or times, and not a list's options."""
        return self.type.kind in _ORDERED and not self.type.is_list and self.type.options is None

    @property
    def has_a_menu(self) -> bool:
        return not self.is_ordered and 0 < len(self.categories) <= _MOST_CATEGORIES

    @property
    def menu(self) -> list[tuple[str, str]]:
        has_other = self.question and self.question.has_other_box
        return [*self.categories.items(), *([("", _("Other"))] if has_other else [])]

    @property
    def is_sortable(self) -> bool:
        return "." not in self.name  # A question in a repeat has many answers.

    def having(self, **test: Any) -> Q:
        """Returns the interviews in which it has a value that passes a test.

        The test is `category`, `words`, or a lookup on the number such as `gte`. With none, any value does.
        """
        raise NotImplementedError

    def with_sort_key(self, interviews: QuerySet[Interview]) -> QuerySet[Interview]:
        """Adds `sort_key`, which is null where there is no value."""
        raise NotImplementedError


class AnswerField(Field):
    def having(self, **test: Any) -> Q:
        answers: Any = Answer.objects.filter(counted_in=self.journey, question=self.name)
        for kind, value in test.items():
            if kind == "category":
                # Each is sought with what comes before it, since one category's name can end another's.
                names = [json.dumps(name) for name in (value, abbreviated(value))]
                tests = [Q(picks__startswith=f"[{name}") | Q(picks__contains=f", {name}") for name in names]
                answers = answers.filter(tests[0] | tests[1])
            else:
                answers = answers.filter(
                    **{"search_text__contains" if kind == "words" else f"number__{kind}": value}
                )
        found = answers if test else answers.filter(state=Answer.State.ANSWERED)
        return Q(Exists(found.filter(interview=OuterRef("pk"))))

    def with_sort_key(self, interviews: QuerySet[Interview]) -> QuerySet[Interview]:
        own = Q(answers__counted_in=self.journey, answers__question=self.name)
        words = "own__picks" if self.categories else Left("own__search_text", 60)
        text = Collate(NullIf(words, Value(""), output_field=TextField()), "C")
        key = F("own__number") if self.is_ordered or self.type.kind is Kind.NUMBER else text
        return interviews.alias(own=FilteredRelation("answers", condition=own)).annotate(sort_key=key)


class DerivedField(Field):
    """A computed value, a hidden one, or the ending."""

    @property
    def number(self) -> Cast:
        return Cast(KeyTextTransform("number", KeyTransform(self.name, "derived")), FloatField())

    @property
    def text(self) -> Cast:
        return Cast(KeyTextTransform("text", KeyTransform(self.name, "derived")), TextField())

    @property
    def counted(self) -> tuple[Cast, Cast]:
        """Its category and its number, of which it has one."""
        if self.is_ordered:
            return Cast(Value(None), TextField()), self.number
        return self.text, Cast(Value(None), FloatField())

    def having(self, **test: Any) -> Q:
        found = Q(derived__has_key=self.name)
        for kind, value in test.items():
            lookup = _LOOKUPS[kind]
            found &= Q(lookup(self.text if kind in ("category", "words") else self.number, value))
        return found

    def with_sort_key(self, interviews: QuerySet[Interview]) -> QuerySet[Interview]:
        return interviews.annotate(sort_key=self.number if self.is_ordered else Collate(self.text, "C"))


def fields_of(journey: Journey, columns: Columns) -> dict[str, Field]:
    """Returns the published version's fields in its order, and then those that only earlier ones had."""
    fields: dict[str, Field] = {}
    for version_id in sorted(columns.specs, key=lambda pk: (pk != journey.published_id, -pk)):
        for field in _fields_in(journey, columns.specs[version_id].outline):
            field.is_current = version_id == journey.published_id
            newest = fields.setdefault(field.name, field)
            if newest.categories and newest is not field and newest.chart == "bars":
                # An option that was removed keeps its label, after the others.
                gone = {
                    name: label for name, label in field.categories.items() if name not in newest.categories
                }
                newest.categories = {**newest.categories, **gone}
    return fields


def _fields_in(journey: Journey, outline: Outline) -> Iterator[Field]:
    for place in outline.places:
        item = place.item
        label = " · ".join(str(one.item) for one in place.lineage() if one.inner or one is place)
        common: dict[str, Any] = {"journey": journey, "name": place.name, "label": label}
        if isinstance(item, Question):
            yield AnswerField(
                **common, type=item.value_type, chart=item.chart, categories=item.categories, question=item
            )
        elif isinstance(item, Computed) and item.export and place.scope is outline.scope:
            found = _computed_types(outline).get(place) or TEXT
            is_a_number = found.kind is Kind.NUMBER and not found.is_list
            yield DerivedField(
                **common,
                type=found if is_a_number else TEXT,
                chart="histogram" if is_a_number else None,
                categories={},
            )
    if endings := {one.item.key: str(one.item) for one in outline.places if isinstance(one.item, Ending)}:
        yield DerivedField(
            journey=journey, name=ENDING, label=_("Ending"), type=TEXT, chart="bars", categories=endings
        )
    for key in outline.hidden:
        yield DerivedField(journey=journey, name=key, label=key, type=TEXT, chart=None, categories={})


@lru_cache(64)
def _computed_types(outline: Outline) -> Mapping[Place, Type | None]:
    check = LogicCheck(outline)
    list(check.errors())  # It works the types out as it goes.
    return check.computed
