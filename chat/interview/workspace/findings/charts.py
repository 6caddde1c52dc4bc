"""Turns one field's counts into what its chart and its table show."""

import dataclasses
import math
from collections import Counter
from datetime import date
from itertools import accumulate
from typing import Any, NamedTuple

from django.template.defaultfilters import floatformat
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from chat.interview.answers.indexing import MINUTES_A_DAY, abbreviated
from chat.interview.expressions.values import Kind
from chat.interview.workspace.findings.statistics import Counts
from chat.interview.workspace.inbox.fields import Field

MAX_BARS = 12
_MOST_FIXED_BARS = 60  # A question with more categories shows only the commonest.
_NPS_GROUPS = [range(7), range(7, 9), range(9, 11)]


class Bar(NamedTuple):
    label: str
    amount: int
    of: int
    where: str = ""  # The inbox's filter for those that it counts.
    theme_id: int | None = None  # The same, for a theme.

    @property
    def percent(self) -> float:
        return 100 * self.amount / self.of if self.of else 0


@dataclasses.dataclass
class Chart:
    field: Field
    total: int
    bars: list[Bar] = dataclasses.field(default_factory=list)
    figures: dict[str, str] = dataclasses.field(default_factory=dict)
    extra: Any = None  # The groups of an NPS, the rows of a grid, or the latest answers.
    themes: list[Bar] | None = None  # The commonest, if it is a question that can have any.

    @property
    def tallest(self) -> int:
        return max([1, *(bar.amount for bar in self.bars)])


def chart_of(field: Field, counts: Counts) -> Chart:
    chart = Chart(field, counts.total)
    if any(name.startswith("#") for name in counts.categories):
        for name in filter(None, field.categories):
            if amount := counts.categories.pop(abbreviated(name), 0):
                counts.categories[name] += amount
    if not counts.total:
        return chart
    if field.chart == "histogram":
        chart.bars = _histogram(field, counts.numbers)
    else:
        chart.bars = _bars(field, counts)
    if field.chart != "bars" and counts.numbers:
        chart.figures = _figures(field, counts.numbers)
    if field.chart == "nps":
        _add_nps(chart, counts.numbers)
    if field.chart == "grid":
        chart.extra = _grid(field.question, counts)
    return chart


def _bars(field: Field, counts: Counts) -> list[Bar]:
    picks, labels, total = counts.categories.copy(), field.categories, counts.total
    other, question = picks.pop("", 0), field.question
    current = question.categories if question else labels
    is_fixed = field.chart != "bars" or (
        len(labels) <= _MOST_FIXED_BARS and not (question and question.is_suggested)
    )
    named = [(name, picks.pop(name, 0)) for name in current] if is_fixed else []
    ranked = picks.most_common()
    bars = [
        Bar(labels.get(name, name), count, total, f"{field.name}:is:{name}")
        for name, count in named + ranked[:MAX_BARS]
    ]
    if rest := sum(count for _name, count in ranked[MAX_BARS:]):
        bars.append(Bar(_("All the rest"), rest, total))
    return [*bars, Bar(_("Other"), other, total, f"{field.name}:is:")] if other else bars


def _grid(matrix: Any, counts: Counts) -> list[tuple[str, list[Bar]]]:
    rows = []
    for row in matrix.rows:
        amounts = [(one.label, counts.categories[f"{row.id}: {one.id}"]) for one in matrix.options]
        answered = counts.total if matrix.multi else sum(amount for _label, amount in amounts)
        rows.append((row.label, [Bar(label, amount, answered) for label, amount in amounts]))
    return rows


def _add_nps(chart: Chart, numbers: Counter[float]) -> None:
    names = [_("Detractors, 0 to 6"), _("Passives, 7 and 8"), _("Promoters, 9 and 10")]
    amounts = [sum(numbers[point] for point in points) for points in _NPS_GROUPS]
    chart.extra = [Bar(name, amount, chart.total) for name, amount in zip(names, amounts, strict=True)]
    score = round(100 * (amounts[2] - amounts[0]) / chart.total)
    chart.figures = {_("Net Promoter Score"): f"{score:+d}" if score else "0", **chart.figures}


def _figures(field: Field, numbers: Counter[float]) -> dict[str, str]:
    values, total = sorted(numbers), numbers.total()
    reached = list(accumulate(numbers[value] for value in values))
    middle = [
        next(value for value, count in zip(values, reached, strict=True) if count > place)
        for place in ((total - 1) // 2, total // 2)
    ]
    figures = {_("Median"): sum(middle) / 2}
    if field.type.kind is Kind.NUMBER:
        figures[_("Average")] = sum(value * count for value, count in numbers.items()) / total
    if field.chart == "histogram":
        figures |= {_("Lowest"): values[0], _("Highest"): values[-1]}
    return {name: _shown(field, value) for name, value in figures.items()}


def _histogram(field: Field, numbers: Counter[float]) -> list[Bar]:
    if not numbers:
        return []
    unit = (
        MINUTES_A_DAY
        if field.type.kind in (Kind.DATE, Kind.DATETIME)
        else 60
        if field.type.kind is Kind.TIME
        else 1
    )
    is_whole = unit > 1 or all(number == int(number) for number in numbers)
    width = _round_step((max(numbers) - min(numbers)) / unit / MAX_BARS, least=1 if is_whole else 1e-6) * unit
    amounts: Counter[int] = Counter()
    for number, count in numbers.items():
        amounts[math.floor(round(number / width, 9))] += count
    bars = []
    for index in range(min(amounts), max(amounts) + 1):
        last = (index + 1) * width - (1 if is_whole else 0)
        ends = dict.fromkeys([_shown(field, index * width), _shown(field, last)])
        bars.append(Bar(" – ".join(ends), amounts[index], numbers.total()))
    return bars


def _round_step(step: float, *, least: float) -> float:
    """Returns the first of 1, 2, 5, 10, 20… that is as large, at whatever power of ten."""
    step = max(step, least)
    power = 10.0 ** math.floor(math.log10(step))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= step)


def _shown(field: Field, number: float) -> str:
    days, minutes = divmod(int(number), MINUTES_A_DAY)
    if field.type.kind is Kind.TIME:
        return f"{minutes // 60:02}:{minutes % 60:02}"
    if field.type.kind in (Kind.DATE, Kind.DATETIME):
        return date_format(date.fromordinal(min(max(days, 1), date.max.toordinal())), "j M Y")
    return floatformat(number, "-2g")
