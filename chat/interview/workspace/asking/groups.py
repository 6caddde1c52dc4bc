"""Splits the selected interviews for a comparison: by another answer, or by when they started."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from django.http import QueryDict
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from chat.interview.workspace.asking.arguments import Period, Selection
from chat.interview.workspace.findings.charts import Bar
from chat.interview.workspace.inbox.filters import Filters

MAX_COMPARED = 12


class Group(NamedTuple):
    label: str
    query: QueryDict  # The inbox's filters for it.


def with_condition(filters: Filters, written: str) -> QueryDict:
    query = filters.query.copy()
    if written not in query.getlist("where"):
        query.appendlist("where", written)
    return query


def commonest(bars: list[Bar]) -> list[Bar]:
    """Returns as many of the options that people gave as can be compared, in their own order."""
    given = [bar for bar in bars if bar.where and bar.amount]
    kept = sorted(given, key=lambda bar: -bar.amount)[:MAX_COMPARED]
    return [bar for bar in given if bar in kept]


def periods(filters: Filters, selection: Selection, period: Period) -> list[Group]:
    """Returns the latest periods, oldest first, back to the selection's first day or the first interview."""
    started = filters.journey.interviews.order_by("started_at").values_list("started_at", flat=True).first()
    earliest = max(selection.since or date.min, timezone.localdate(started))
    latest = min(selection.until or date.max, timezone.localdate())
    groups = []
    for start, end in islice(_backwards(earliest, latest, period), MAX_COMPARED):
        query = filters.query.copy()
        query["since"], query["until"] = str(max(start, selection.since or start)), str(end)
        groups.append(Group(_label(start, period), query))
    return groups[::-1]


def _backwards(earliest: date, end: date, period: Period) -> Iterator[tuple[date, date]]:
    while end >= earliest:
        start = end - timedelta(days={"day": 0, "week": end.weekday(), "month": end.day - 1}[period])
        yield start, end
        end = start - timedelta(days=1)


def _label(start: date, period: Period) -> str:
    if period == "week":
        return _("Week of %(day)s") % {"day": date_format(start, "j M Y")}
    return date_format(start, "F Y" if period == "month" else "j M Y")
