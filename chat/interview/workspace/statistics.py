"""The dashboard's figures, in a fixed number of queries."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Aggregate, Count, DurationField, F, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.interview.definitions.outline import Outline, Place
from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Answer, Interview, Journey
from chat.interview.question_types.base.question import Question

MAX_BARS = 12
_MOST_FIXED_BARS = 60  # A question with more categories shows only the commonest.


class Median(Aggregate):
    function = "percentile_cont"
    template = "%(function)s(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"


class Bar(NamedTuple):
    label: str
    amount: int
    of: int

    @property
    def percent(self) -> float:
        return 100 * self.amount / self.of if self.of else 0


class Day(NamedTuple):
    day: date
    started: int
    completed: int


@dataclass
class Statistics:
    started: int
    completed: int
    median_time: timedelta | None
    cost_each: Decimal | None  # Of the interviews whose prices were all known.
    unpriced: int
    tokens_each: int
    days: list[Day]
    drop_off: list[Bar]
    spreads: list[tuple[Question, list[Bar]]]


def statistics_of(journey: Journey, *, days: int) -> Statistics:
    interviews = Interview.objects.filter(journey=journey)
    outline = (
        spec_of(journey.published).outline if journey.published else Outline([], [], pipes_answers=False)
    )
    places = list(interviews.values_list("status", "open_key").annotate(count=Count("*")))
    started = sum(count for *_place, count in places)
    taken = Median(F("completed_at") - F("started_at"), output_field=DurationField())
    spent = interviews.aggregate(
        cost=Sum(
            "conversation__account__cost", filter=Q(conversation__account__unpriced_tokens=0), default=0
        ),
        tokens=Sum("conversation__account__tokens", default=0),
        unpriced=Count("pk", filter=Q(conversation__account__unpriced_tokens__gt=0)),
    )
    return Statistics(
        started=started,
        completed=sum(count for status, _key, count in places if status == Interview.Status.COMPLETED),
        median_time=interviews.exclude(completed_at=None).aggregate(median=taken)["median"],
        cost_each=None
        if spent["unpriced"] and not spent["cost"]
        else spent["cost"] / max(started - spent["unpriced"], 1),
        unpriced=spent["unpriced"],
        tokens_each=spent["tokens"] // max(started, 1),
        days=_days(interviews, days),
        drop_off=_drop_off(places, outline, started),
        spreads=_spreads(journey, outline),
    )


def _days(interviews: Any, count: int) -> list[Day]:
    first = timezone.localdate() - timedelta(days=count - 1)
    since = timezone.make_aware(datetime.combine(first, time.min))
    started, completed = (
        dict(
            interviews.filter(Q(**{f"{field}__gte": since}))
            .values_list(TruncDate(field))
            .annotate(count=Count("*"))
        )
        for field in ("started_at", "completed_at")
    )
    days = (first + timedelta(days=number) for number in range(count))
    return [Day(day, started.get(day, 0), completed.get(day, 0)) for day in days]


def _drop_off(places: list[Any], outline: Outline, started: int) -> list[Bar]:
    """Counts the unfinished interviews by the question that each stands at."""
    at_question: Counter[Place | None] = Counter()
    for status, path, count in places:
        if status == Interview.Status.IN_PROGRESS:
            at_question[outline.at(path)] += count
    asked = [place for place in outline.places if place.inner or isinstance(place.item, Question)]
    bars = [Bar(str(place.item), at_question.pop(place, 0), started) for place in asked]
    if at_question:
        bars.append(Bar(_("A question since removed"), sum(at_question.values()), started))
    at_review = sum(count for status, _key, count in places if status == Interview.Status.REVIEW)
    return [*bars, Bar(_("The review"), at_review, started)]


def _spreads(journey: Journey, outline: Outline) -> list[tuple[Question, list[Bar]]]:
    picks: dict[Place | None, Counter[str]] = defaultdict(Counter)
    totals: Counter[Place | None] = Counter()
    counted = Answer.objects.filter(counted_in=journey).exclude(picks="")
    for path, combination, count in counted.values_list("key", "picks").annotate(count=Count("*")):
        totals[outline.at(path)] += count
        picks[outline.at(path)].update(dict.fromkeys(json.loads(combination), count))
    return [(q, _bars(q, picks[place], totals[place])) for place, q in outline.questions if q.categories]


def _bars(question: Question, picks: Counter[str], total: int) -> list[Bar]:
    other, labels = picks.pop("", 0), question.categories
    fixed = {} if question.is_suggested or len(labels) > _MOST_FIXED_BARS else labels
    bars = [Bar(label, picks.pop(name, 0), total) for name, label in fixed.items()]
    ranked = picks.most_common()
    bars += [Bar(labels.get(name, name), count, total) for name, count in ranked[:MAX_BARS]]
    other += sum(count for _name, count in ranked[MAX_BARS:])
    return [*bars, Bar(_("Other"), other, total)] if other else bars
