"""The list of a user's journeys."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from chat.interview.access.roles import journeys_for, may_create
from chat.interview.models import Interview, Triage
from chat.interview.workspace.pages import Visit, journey_page, page

PAGE_SIZE = 24


@page()
def home(request: HttpRequest) -> HttpResponse:
    journeys = journeys_for(request.user).select_related("published").order_by("-pk")
    if words := request.GET.get("q", "").strip()[:200]:
        journeys = journeys.filter(Q(published__title__icontains=words) | Q(draft__title__icontains=words))
    listed = Paginator(journeys, PAGE_SIZE).get_page(request.GET.get("page"))
    readable = journeys_for(request.user, "view_interview").filter(pk__in=[one.pk for one in listed])
    counts = _counts(list(readable.values_list("pk", flat=True)))
    for journey in listed:
        if journey.pk in counts:
            journey.completed_count = counts[journey.pk]["completed"]
    context = {
        "page": listed,
        "rows": [(journey, counts.get(journey.pk)) for journey in listed],
        "words": words,
        "may_create": may_create(request.user),
    }
    return render(request, "interview/workspace/home.html", context)


@journey_page("")
def journey(visit: Visit) -> HttpResponse:
    """Opens the page that its visitor most likely wants."""
    if not visit.journey.published_id and "change_journey" in visit.abilities:
        return visit.go_to("build")
    return visit.go_to("inbox" if "view_interview" in visit.abilities else "share")


def _counts(journey_ids: list[int]) -> dict[int, dict[str, int]]:
    is_completed = Q(status=Interview.Status.COMPLETED)
    is_new = Q(triage__mark=None) | Q(triage__mark=Triage.Mark.NEW)
    rows: Any = Interview.objects.filter(journey__in=journey_ids).values_list("journey")
    rows = rows.annotate(
        started=Count("pk"),
        completed=Count("pk", filter=is_completed),
        new=Count("pk", filter=is_completed & is_new),
    )
    counts = {pk: {"started": 0, "completed": 0, "new": 0} for pk in journey_ids}
    return counts | {
        pk: {"started": started, "completed": done, "new": new} for pk, started, done, new in rows
    }
