from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from chat.interview.models import Journey
from chat.interview.workspace.pages import render_page
from chat.interview.workspace.statistics import Bar, statistics_of

PERIODS = (7, 30, 90)


def dashboard(request: HttpRequest, journey: Journey) -> HttpResponse:
    period = next((days for days in PERIODS if str(days) == request.GET.get("days")), 30)
    figures = statistics_of(journey, days=period)
    tallest = max(1, *(max(day.started, day.completed) for day in figures.days))
    # Each day is ten units wide in a chart a hundred high.
    columns = [
        (day, 10 * index, 100 * day.started / tallest, 100 * day.completed / tallest)
        for index, day in enumerate(figures.days)
    ]
    median = figures.median_time
    return render_page(
        request,
        "dashboard",
        journey,
        _("Dashboard"),
        figures=figures,
        completion=Bar("", figures.completed, figures.started),
        median=None if median is None else divmod(round(median.total_seconds()), 60),
        period=period,
        periods=PERIODS,
        tallest=tallest,
        columns=columns,
        worst_drop=max(bar.amount for bar in figures.drop_off),
    )
