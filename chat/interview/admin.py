"""Sends the admin's addresses for journeys on to the workspace."""

from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from chat.interview.models import Journey
from chat.interview.workspace.pages import page, visit_to

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Journey]
else:
    ModelAdmin = admin.ModelAdmin

# The route under a journey's number, its name here, and its page in the workspace.
_MOVED = [
    ("", "", "journey"),
    ("change/", "change", "settings"),
    ("delete/", "delete", "settings"),
    ("duplicate/", "duplicate", "settings"),
    ("history/", "history", "activity"),
    ("edit/", "builder", "build"),
    ("preview/", "preview", "preview"),
    ("journey.json", "file", "file"),
    ("share/", "share", "share"),
    ("inbox/", "inbox", "inbox"),
    ("erase/", "erase", "inbox"),
    ("answers.<slug:format>", "export", "export"),
    ("inbox/<uuid:interview_id>/", "interview", "interview"),
    ("dashboard/", "dashboard", "findings"),
    ("deliveries/", "deliveries", "deliveries"),
]


@admin.register(Journey)
class JourneyAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            path("", _to_page, {"name": "home"}, name="interview_journey_changelist"),
            path("add/", _to_page, {"name": "new"}, name="interview_journey_add"),
            *(
                path(f"<int:journey_id>/{route}", _to_journey, {"name": new}, name=f"interview_journey_{old}")
                for route, old, new in _MOVED
            ),
        ]


@page()
def _to_page(request: HttpRequest, name: str) -> HttpResponse:
    return redirect(f"interview:manage:{name}")


@page()
def _to_journey(request: HttpRequest, journey_id: int, name: str, **arguments: Any) -> HttpResponse:
    query = request.GET.copy()
    if name == "export":
        query["times"] = "bare"  # Whatever reads this address knows the CSV without a zone.
    return visit_to(request, pk=journey_id).go_to(name, *arguments.values(), query=query.urlencode())
