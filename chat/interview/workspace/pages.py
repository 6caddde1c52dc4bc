"""What the journey pages of the admin have in common."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from chat.interview.models import Journey


def require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(f"interview.{permission}"):
        raise PermissionDenied


def render_page(
    request: HttpRequest, name: str, journey: Journey | None, title: str, *, status: int = 200, **context: Any
) -> HttpResponse:
    common = {**admin.site.each_context(request), "opts": Journey._meta, "subtitle": None}
    context = {**common, "journey": journey, "tab": name, "title": title, **context}
    return render(request, f"interview/workspace/{name}.html", context, status=status)


def go_to(name: str, journey: Journey, *arguments: Any) -> HttpResponse:
    return redirect(f"admin:interview_journey_{name}", journey.pk, *arguments)


def log(request: HttpRequest, journey: Journey, what: str) -> None:
    """To the journey's history, which outlives an erasure: so `what` holds nobody's words."""
    LogEntry.objects.create(
        user_id=request.user.pk or 0,
        content_type=ContentType.objects.get_for_model(Journey),
        object_id=str(journey.pk),
        object_repr=str(journey)[:200],
        action_flag=CHANGE,
        change_message=what,
    )
