"""Shows a draft as its respondents would see it: one card, or the whole interview."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect

from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.publishing import freeze_preview, worded_version
from chat.interview.definitions.validation import check
from chat.interview.expressions import piping
from chat.interview.languages import in_best_language
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.respondent.admission import hidden_in
from chat.interview.respondent.commands import start_interview
from chat.interview.respondent.start_views import render_start_page
from chat.interview.workspace.builder.draft import DraftNode
from chat.interview.workspace.builder.finishing import file_of
from chat.interview.workspace.builder.names import Names
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page
from chat.views import visitor_of


def card_of(node: DraftNode, names: Names) -> dict[str, Any] | None:
    """Returns the item with names where answers will be piped in, and what its control starts with."""
    if node.loaded is None:
        return None
    item = node.loaded.worded(
        lambda text, escaping: piping.fill(text, lambda one: escaping.escape(f"[{names.label_of(one)}]"))
    )
    default = item.for_card()["default"] if isinstance(item, Question) else None
    return {"item": item, "data": FormData(default or {})}


@journey_page("change_journey", READS_AND_POSTS)
def whole(visit: Visit) -> HttpResponse:
    request = visit.request
    try:
        spec = check(file_of(visit.journey))
    except InvalidJourney:
        return visit.go_to("publish")  # Which lists the mistakes.
    languages = [spec.language, *spec.languages] if spec.language else []
    with transaction.atomic(), in_best_language(languages, request.GET.get("lang", "")):
        version = worded_version(freeze_preview(visit.journey, spec))
        if visit.is_post:
            hidden, zone = hidden_in(request.GET.dict(), version), request.POST.get("time_zone", "")
            return redirect(
                start_interview(visitor_of(request), version=version, hidden=hidden, time_zone=zone)
            )
        page = render_start_page(request, version, {"is_open": True})
        transaction.set_rollback(True)  # Looking stores nothing.
        return page
