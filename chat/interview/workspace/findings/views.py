"""The findings page."""

from collections import Counter
from datetime import date, timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.interview.access.activity import Action
from chat.interview.analysis.questions import open_questions
from chat.interview.models import Interview
from chat.interview.question_types.base.question import Question
from chat.interview.workspace.findings.charts import Bar, Chart, chart_of
from chat.interview.workspace.findings.statistics import Recent, Statistics, statistics_of
from chat.interview.workspace.findings.theme_counts import ThemeCounts
from chat.interview.workspace.inbox.fields import Field
from chat.interview.workspace.inbox.filters import Filters
from chat.interview.workspace.pages import Visit, journey_page

CHARTS_A_PAGE = 12
_TOP_THEMES = 5
PERIODS = (7, 30, 90)


@journey_page("view_interview")
def show(visit: Visit) -> HttpResponse:
    query = visit.request.GET
    filters = Filters(query, visit.journey)
    if "op" in query and not filters.problem:
        return visit.go_to("findings", query=filters.query.urlencode())
    charted = [field for field in filters.fields.values() if field.chart]
    page = Paginator(charted, CHARTS_A_PAGE).get_page(query.get("page"))
    period = next((days for days in PERIODS if str(days) == query.get("days")), 30)
    with statistics_of(filters) as statistics:
        recent = statistics.recent(len(charted))
        context: dict[str, Any] = {"charts": _charts(statistics, recent, list(page))}
        if page.number == 1:
            context |= _overview(statistics, recent, period)
    visit.log_once(Action.VIEWED, _("The findings."))
    return visit.render(
        "findings/page", filters=filters, view=filters.query, page=page, statistics=statistics, **context
    )


def _charts(statistics: Statistics, recent: Recent, fields: list[Field]) -> list[Chart]:
    counts, specs = statistics.counts(fields), statistics.filters.columns.specs
    latest = recent.latest_answers([field.name for field in fields if field.chart == "latest"])
    charts = [chart_of(field, counts[field.name]) for field in fields]
    for chart in charts:
        for answer in latest.get(chart.field.name, ()):
            spec = specs.get(answer.version_id)
            if spec and (place := spec.outline.at(answer.key)) and isinstance(place.item, Question):
                chart.extra = [*(chart.extra or ()), (answer.interview_id, place.item.show(answer.value))]
    _add_themes(statistics, charts)
    return charts


def _add_themes(statistics: Statistics, charts: list[Chart]) -> None:
    filters = statistics.filters
    names = open_questions(filters.journey).keys() & {chart.field.name for chart in charts}
    analyses = {one.question: one for one in filters.journey.analyses.filter(question__in=names)}
    counts = ThemeCounts(analyses.values(), statistics.interviews if filters.is_narrowed else None)
    themes = counts.by_analysis()
    for chart in charts:
        if chart.field.name in names:
            own = themes[analyses[chart.field.name].pk] if chart.field.name in analyses else []
            chart.themes = [
                Bar(one.label.name, one.count, one.of, theme_id=one.label.pk) for one in own[:_TOP_THEMES]
            ]


def _overview(statistics: Statistics, recent: Recent, period: int) -> dict[str, Any]:
    until = getattr(statistics.filters.form, "cleaned_data", {}).get("until")
    last = max(min(until or date.max, timezone.localdate()), date(2000, 1, 1))
    days, steps = statistics.days(last - timedelta(days=period - 1), period), _steps(statistics, recent)
    tallest = max(1, *(max(day.started, day.completed) for day in days))
    median = statistics.median_time()
    return {
        "completion": Bar("", statistics.completed, statistics.started),
        "median": None if median is None else median.total_seconds(),
        "period": period,
        "periods": PERIODS,
        "days": days,
        "tallest": tallest,
        "steps": steps,
        "worst_drop": max(1, *(bar.amount for bar, _seconds in steps)),
        "timed": len(recent.starts),
    }


def _steps(statistics: Statistics, recent: Recent) -> list[tuple[Bar, float | None]]:
    """Returns each question with how many unfinished interviews stand at it, and the time that it takes."""
    journey, started = statistics.filters.journey, statistics.started
    spec = statistics.filters.columns.specs.get(journey.published_id or 0)
    stopped: Counter[str] = Counter()
    for status, path, count in statistics.places:
        if status == Interview.Status.IN_PROGRESS:
            place = spec.outline.at(path) if spec else None
            stopped[place.name if place else ""] += count
    asked = (
        [one for one in spec.outline.places if one.inner or isinstance(one.item, Question)] if spec else []
    )
    seconds = recent.seconds_by_question()
    steps = [(Bar(str(one.item), stopped.pop(one.name, 0), started), seconds.get(one.name)) for one in asked]
    if stopped:
        steps.append((Bar(_("A question since removed"), stopped.total(), started), None))
    return [
        *steps,
        (Bar(_("The last check"), statistics.with_status(Interview.Status.REVIEW), started), None),
    ]
