"""Counts the interviews that the filters leave, in a fixed number of queries."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Aggregate, Count, DurationField, F, QuerySet, Value, Window
from django.db.models.expressions import RawSQL
from django.db.models.functions import RowNumber, TruncDate

from chat.interview.models import Answer, Interview
from chat.interview.workspace.inbox.fields import DerivedField, Field
from chat.interview.workspace.inbox.filters import Filters, midnight

TIMED_ANSWERS = 12_000  # Times come from the latest interviews, as many as can hold this many answers.
_LATEST = 5
_BY_THE_PERSON = (Answer.Source.TAPPED, Answer.Source.TYPED)


class Median(Aggregate):
    function = "percentile_cont"
    template = "%(function)s(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"


class Day(NamedTuple):
    day: date
    started: int
    completed: int


@dataclass
class Counts:
    """One field's values."""

    total: int = 0
    categories: Counter[str] = field(default_factory=Counter)
    numbers: Counter[float] = field(default_factory=Counter)


class Statistics:
    def __init__(self, filters: Filters, interviews: QuerySet[Interview]) -> None:
        self.filters, self.interviews = filters, interviews
        self.answers = Answer.objects.filter(counted_in=filters.journey)
        if filters.problem:
            self.answers = self.answers.none()
        elif filters.is_narrowed:
            self.answers = self.answers.filter(interview__in=_FOUND)
        self.places = list(interviews.values_list("status", "open_key").annotate(count=Count("*")))
        self.started = sum(count for *_place, count in self.places)
        self.completed = self.with_status(Interview.Status.COMPLETED)

    def with_status(self, wanted: str) -> int:
        return sum(count for status, _key, count in self.places if status == wanted)

    def median_time(self) -> timedelta | None:
        taken = Median(F("completed_at") - F("started_at"), output_field=DurationField())
        found: timedelta | None = self.interviews.exclude(completed_at=None).aggregate(it=taken)["it"]
        return found

    def days(self, first: date, count: int) -> list[Day]:
        started, completed = (
            dict(
                self.interviews.filter(**{f"{name}__gte": midnight(first)})
                .values_list(TruncDate(name))
                .annotate(count=Count("*"))
            )
            for name in ("started_at", "completed_at")
        )
        days = (first + timedelta(days=number) for number in range(count))
        return [Day(day, started.get(day, 0), completed.get(day, 0)) for day in days]

    def counts(self, fields: Sequence[Field]) -> dict[str, Counts]:
        found: dict[str, Counts] = defaultdict(Counts)
        names = [one.name for one in fields if one.question and one.chart != "latest"]
        grouped = self.answers.filter(question__in=names).values_list("question", "picks", "number")
        for name, picks, number, count in grouped.annotate(count=Count("*")):
            _add(found[name], json.loads(picks) if picks else [], number, count)
        derived = [
            self.interviews.values_list(Value(one.name), *one.counted).annotate(count=Count("*"))
            for one in fields
            if isinstance(one, DerivedField)
        ]
        for name, text, number, count in derived[0].union(*derived[1:], all=True) if derived else ():
            _add(found[name], [text] if text else [], number, count)
        return found

    def recent(self, question_count: int) -> "Recent":
        latest = self.interviews.order_by("-started_at")[: max(TIMED_ANSWERS // max(question_count, 1), 30)]
        return Recent(dict(latest.values_list("pk", "started_at")))


class Recent:
    """The latest interviews, from which come the times and the sample answers."""

    def __init__(self, starts: dict[Any, Any]) -> None:
        self.starts = starts
        self.answers = Answer.objects.filter(interview__in=list(starts)).exclude(counted_in=None)

    def seconds_by_question(self) -> dict[str, float]:
        """Returns the median time from the answer before, or from the start, to each question's answer."""
        rows = self.answers.filter(source__in=_BY_THE_PERSON).order_by("interview", "recorded_at")
        taken = defaultdict(list)
        for pk, own in groupby(rows.values_list("interview", "question", "recorded_at"), lambda row: row[0]):
            for (*_before, since), (_pk, name, until) in pairwise([(pk, "", self.starts[pk]), *own]):
                taken[name].append(max((until - since).total_seconds(), 0))
        return {name: median(seconds) for name, seconds in taken.items()}

    def latest_answers(self, names: Sequence[str]) -> dict[str, list[Any]]:
        given = self.answers.filter(question__in=names, state=Answer.State.ANSWERED)
        rank = Window(RowNumber(), partition_by="question", order_by="-recorded_at")
        found = defaultdict(list)
        for answer in (
            given.annotate(rank=rank, version_id=F("interview__version"))
            .filter(rank__lte=_LATEST)
            .order_by("rank")
        ):
            found[answer.question].append(answer)
        return found


_FOUND = RawSQL("SELECT id FROM found_interviews", ())


@contextmanager
def statistics_of(filters: Filters) -> Iterator[Statistics]:
    """Yields the statistics, with the filters run once: a search can take as long as all the counts do."""
    if filters.problem or not filters.is_narrowed:
        yield Statistics(filters, filters.interviews)
        return
    sql, values = filters.interviews.values("pk").query.sql_with_params()
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL work_mem = '32MB'")  # So that joining with 100,000 ids stays in memory.
        cursor.execute("CREATE TEMPORARY TABLE found_interviews (id uuid)")
        cursor.execute(f"INSERT INTO found_interviews {sql}", values)
        cursor.execute("ANALYZE found_interviews")
        yield Statistics(filters, filters.journey.interviews.filter(pk__in=_FOUND))
        cursor.execute("DROP TABLE found_interviews")


def _add(counts: Counts, categories: list[str], number: float | None, count: int) -> None:
    if categories or number is not None:  # With neither, it was skipped.
        counts.total += count
        for category in categories:
            counts.categories[category] += count
        if number is not None:
            counts.numbers[number] += count
