from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.expressions.values import Kind, Type
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.item import Fill
from chat.interview.question_types.base.options import (
    LONG_LIST,
    ListQuestion,
    Option,
    OptionList,
    repeats_among,
)
from chat.interview.question_types.base.question import ChartKind, FormData
from chat.interview.question_types.base.registry import register
from chat.interview.reading.lists import by_row
from chat.interview.reading.outcomes import Outcome, Unclear, Value


@register
class Matrix(ListQuestion):
    """The same options for each of several rows. The value has each row's pick, or with `multi` its picks."""

    name = "matrix"
    verbose_name = gettext_lazy("Grid")
    template = "interview/question_types/matrix.html"
    is_interpreted = True
    answer_format = "Row: option; Row: option"
    longest_reply = 20_000

    rows: list[Option] = Field(min_length=1, max_length=LONG_LIST)
    multi: bool = False

    captions = {
        "rows": Caption(gettext_lazy("Rows")),
        "options": Caption(gettext_lazy("Columns")),
        "multi": Caption(gettext_lazy("Several can be picked in a row")),
    }

    @cached_property
    def row_index(self) -> OptionList:
        return OptionList(self.rows)

    def parse(self, text: str) -> Value | Unclear:
        picks = by_row(text, [row.label for row in self.rows], self.labels)
        if picks is None:
            sample = f"{self.rows[0].label}: {self.labels[0]}"
            return Unclear(
                "no_rows", _("Please give an option for each row, such as “%(sample)s”.") % {"sample": sample}
            )
        rows = {row.label: row.id for row in self.rows}
        values = {option.label: option.value for option in self.options}
        return self.load({rows[row]: [values[label] for label in labels] for row, labels in picks.items()})

    def read_control(self, data: FormData) -> Outcome:
        return self.load({row.id: data.getlist(f"row-{row.id}") for row in self.rows})

    def load(self, value: Any) -> Value | Unclear:
        if not isinstance(value, dict):
            return super().load(value)
        picks = {}
        for name, given in value.items():
            row = self.row_index.find(name)
            found = [self.index.find(pick) for pick in _listed(given)]
            if row is None or None in found:
                return Unclear("not_an_option", _("That is not one of the options."))
            if len(found) > 1 and not self.multi:
                return Unclear(
                    "several_values", _("Pick just one option for “%(row)s”.") % {"row": row.label}
                )
            if values := [option.value for option in self.options if option in found]:
                picks[row.id] = values if self.multi else values[0]
        return Value(picks) if picks else Unclear("empty", _("Pick an option for each row."))

    def problem_with(self, value: Any) -> str:
        for picks in value.values():
            if problem := self.problem_with_exclusive(_listed(picks)):
                return problem
        missing = [row.label for row in self.rows if row.id not in value] if self.required else []
        return _("This is missing: %(parts)s.") % {"parts": ", ".join(missing)} if missing else ""

    def words(self) -> Iterator[tuple[str, str]]:
        yield from super().words()
        yield from (("rows", row.label) for row in self.rows)

    def worded(self, fill: Fill) -> Self:
        return super().worded(fill).replace(rows=[row.worded(fill) for row in self.rows])

    @property
    def can_be_answered(self) -> bool:
        return bool(self.options)

    def sample(self, chance: Random) -> Any:
        return {row.id: chance.choice(self.options).value for row in self.rows}

    def errors(self) -> Iterator[tuple[str, str]]:
        if not 1 <= len(self.options) <= LONG_LIST:
            yield "options", _("It needs 1 to %(limit)d options.") % {"limit": LONG_LIST}
        yield from (("rows", problem) for problem in repeats_among(self.rows))
        yield from super().errors()

    def form_data(self, value: Any) -> dict[str, list[str]]:
        return {f"row-{row}": [*map(str, _listed(picks))] for row, picks in value.items()}

    def control_context(self, data: FormData) -> dict[str, Any]:
        def boxes(row: Option) -> list[tuple[Option, bool]]:
            return [(option, option.id in data.getlist(f"row-{row.id}")) for option in self.options]

        return {"rows": [(row, boxes(row)) for row in self.rows]}

    def show(self, value: Any) -> str:
        cells = self.cells(value)
        return "\n".join(f"{row.label}: {cells[row.id]}" for row in self.rows if row.id in cells)

    def values_in(self, value: Any) -> Sequence[Any]:
        return [pick for picks in value.values() for pick in _listed(picks)]

    @property
    def value_type(self) -> Type:
        each = self.pick_type(is_list=self.multi)
        return Type(Kind.RECORD, parts={row.id: each for row in self.rows}, has_scores=each.has_scores)

    def operand(self, value: Any) -> Any:
        return {
            row: [*map(self.pick_of, picks)] if self.multi else self.pick_of(picks)
            for row, picks in value.items()
        }

    @property
    def columns(self) -> Sequence[str]:
        return [row.id for row in self.rows]

    def cells(self, value: Any) -> Mapping[str, str]:
        return {row: ", ".join(map(self.label_of, _listed(picks))) for row, picks in value.items()}

    @property
    def sheet_columns(self) -> Mapping[str, str]:
        if not self.multi:
            return {row.id: row.label for row in self.rows}
        return dict(self.categories)

    def sheet_cells(self, value: Any, *, codes: bool) -> Mapping[str, Any]:
        if not self.multi:
            return {row: self.code_or_label(pick, codes=codes) for row, pick in value.items()}
        picked = set(self.counted_as(value, ""))
        return {category: int(category in picked) for category in self.categories}

    @property
    def chart(self) -> ChartKind:
        return "grid"

    @property
    def categories(self) -> Mapping[str, str]:
        return {f"{row.id}: {o.id}": f"{row.label}: {o.label}" for row in self.rows for o in self.options}

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        return [f"{row}: {pick}" for row, picks in value.items() for pick in _listed(picks)]

    def describe(self) -> dict[str, Any]:
        rows = {"rows": [row.label for row in self.rows], "several allowed": self.multi}
        return {**super().describe(), **rows}

    def for_card(self) -> dict[str, Any]:
        return {**super().for_card(), "rows": [row.for_card() for row in self.rows]}


def _listed(picks: Any) -> list[Any]:
    return picks if isinstance(picks, list) else [] if picks is None else [picks]
