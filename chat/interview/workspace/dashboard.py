from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from chat.interview.models import Journey
from chat.interview.workspace.pages import render_page
from chat.interview.workspace.statistics import Bar, statistics_of

PERIODS = (7, 30, 90)


def dashboard(request: HttpRequest, journey: Journey) -> HttpResponse:
    period = next((days for days in PERIODS if str(days) == request.GET.get("days")), 30)
    statistics = statistics_of(journey, days=period)
    tallest = max(1, *(max(day.started, day.completed) for day in statistics.days))
    # Each day is ten units wide in a chart a hundred high.
    columns = [
        (day, 10 * index, 100 * day.started / tallest, 100 * day.completed / tallest)
        for index, day in enumerate(statistics.days)
    ]
    median = statistics.median_time
    return render_page(
        request,
        "dashboard",
        journey,
        _("Dashboard"),
        statistics=statistics,
        completion=Bar("", statistics.completed, statistics.started),
        median=None if median is None else divmod(round(median.total_seconds()), 60),
        period=period,
        periods=PERIODS,
        tallest=tallest,
        columns=columns,
        worst_drop=max(bar.amount for bar in statistics.drop_off),
    )
