"""The inbox: a table of interviews, and the views of it that a user has saved."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.utils.translation import gettext as _

from chat.conversations import Refusal, clean_text
from chat.interview.access.activity import Action
from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Answer, Interview, Triage
from chat.interview.outbound.findings import SUMMARY, ModelFindings
from chat.interview.question_types.base.question import Question
from chat.interview.text import storable
from chat.interview.workspace.inbox.fields import Field
from chat.interview.workspace.inbox.filters import Filters
from chat.interview.workspace.inbox.order import STARTED, STATUS, Order
from chat.interview.workspace.pages import POSTS, Visit, journey_page

PAGE_SIZE = 50
MAX_COLUMNS = 50
MAX_SAVED_VIEWS = 50
_USUAL_COLUMNS = 6


class Heading(NamedTuple):
    label: str
    sort: str  # What a click on it sorts by, if anything.
    direction: str  # As `aria-sort` has it.


@journey_page("view_interview")
def inbox(visit: Visit) -> HttpResponse:
    query = visit.request.GET
    filters = Filters(query, visit.journey)
    if "menu" in query:
        return visit.render("inbox/condition_menu", filters=filters)
    view = _view_of(filters, query)
    if "op" in query and not filters.problem:
        return visit.go_to("inbox", query=view.urlencode())
    saved = {one.name: one for one in visit.journey.saved_views.filter(user=visit.user)}
    own = saved.pop("", None)
    shown = _columns(
        filters, query.getlist("column") or QueryDict(own.query if own else "").getlist("column")
    )
    order = Order(query.get("sort", ""), filters)
    paginator = Paginator(order.interviews().values_list("pk", flat=True), PAGE_SIZE)
    paginator.count = filters.interviews.count()  # Without the join that sorts them.
    page = paginator.get_page(query.get("page"))
    findings = ModelFindings(visit.journey.pk)
    visit.log_once(Action.VIEWED, _("The inbox."))
    return visit.render(
        "inbox/list",
        filters=filters,
        view=view,
        page=page,
        rows=_rows(filters, list(page), shown, findings),
        has_summaries=findings.has_summaries,
        started=_heading(order, STARTED, _("Started")),
        status_heading=_heading(order, STATUS, _("Status")),
        headings=[_heading(order, field.name if field.is_sortable else "", field.heading) for field in shown],
        shown={field.name for field in shown},
        saved_views=saved.values(),
        marks=Triage.Mark.choices,
        is_from_fhir=bool(visit.journey.published and spec_of(visit.journey.published).fhir),
        has_files=any(field.question and field.question.takes_a_file for field in filters.fields.values()),
    )


@journey_page("view_interview", POSTS)
def save_view(visit: Visit) -> HttpResponse:
    """Saves the columns that were ticked, or with a name the whole view, or deletes a view."""
    data, own = visit.request.POST, visit.journey.saved_views.filter(user=visit.user)
    filters = Filters(visit.request.GET, visit.journey)
    view = _view_of(filters, visit.request.GET)
    if "delete" in data:
        own.filter(name=storable(data.get("delete", ""))).delete()
        return visit.go_to("inbox", query=view.urlencode())
    name = " ".join(clean_text(data.get("name", "")).split())[:60]
    if "name" in data and not name:
        raise Refusal(_("Give the view a name."))
    if name and own.exclude(name__in=["", name]).count() >= MAX_SAVED_VIEWS:
        raise Refusal(_("You can save up to %(limit)d views. Delete one first.") % {"limit": MAX_SAVED_VIEWS})
    if len(data.getlist("column")) > MAX_COLUMNS:
        raise Refusal(_("Choose up to %(limit)d columns. An export has them all.") % {"limit": MAX_COLUMNS})
    kept = view.copy() if name else QueryDict(mutable=True)
    kept.setlist("column", [field.name for field in _columns(filters, data.getlist("column"))])
    own.update_or_create(
        journey=visit.journey, user=visit.user, name=name, defaults={"query": kept.urlencode()}
    )
    if name:
        messages.success(visit.request, _("The view is saved."))
    view.pop("column", None)
    return visit.go_to("inbox", query=(kept if name else view).urlencode())


def _view_of(filters: Filters, query: QueryDict) -> QueryDict:
    """Returns the filters, the order and the columns as a query."""
    view = filters.query.copy()
    for name in ("sort", "column"):
        if values := [*filter(None, query.getlist(name))][:MAX_COLUMNS]:
            view.setlist(name, values)
    return view


def _columns(filters: Filters, names: Sequence[str]) -> list[Field]:
    chosen = [field for name, field in filters.fields.items() if name in names][:MAX_COLUMNS]
    return chosen or list(filters.fields.values())[:_USUAL_COLUMNS]


def _heading(order: Order, name: str, label: str) -> Heading:
    if name != order.name:
        return Heading(label, name, "")
    return (
        Heading(label, name, "descending") if order.is_descending else Heading(label, f"-{name}", "ascending")
    )


def _rows(
    filters: Filters, ids: list[UUID], fields: list[Field], findings: ModelFindings
) -> list[dict[str, Any]]:
    found = Interview.objects.defer("search_text", "state").select_related("triage").prefetch_related("tags")
    interviews = found.in_bulk(ids)
    words = _answers_in_words(filters, interviews, fields)
    by_ai = findings.of(ids) if findings.has_summaries else {}
    rows = []
    for interview in filter(None, map(interviews.get, ids)):
        triage = getattr(interview, "triage", None) or Triage()
        cells = [
            ", ".join(words[interview.pk, field.name])
            or interview.derived.get(field.name, {}).get("shown", "")
            for field in fields
        ]
        assignee = filters.people.get(str(triage.assignee_id), "")
        summary = by_ai.get(interview.pk, {}).get(SUMMARY)
        rows.append(
            {
                "interview": interview,
                "summary": summary,
                "triage": triage,
                "assignee": assignee,
                "cells": cells,
            }
        )
    return rows


def _answers_in_words(
    filters: Filters, interviews: dict[UUID, Interview], fields: list[Field]
) -> dict[tuple[UUID, str], list[str]]:
    """Returns the answers by interview and question. Each is read by its own version, with today's labels."""
    names = [field.name for field in fields]
    questions = {
        (version_id, name): filters.columns.relabelled(name, place.item)
        for version_id in {one.version_id for one in interviews.values()} & filters.columns.specs.keys()
        for name in names
        if (place := filters.columns.specs[version_id].outline.at(name)) and isinstance(place.item, Question)
    }
    answers = Answer.objects.filter(interview__in=list(interviews), question__in=names).exclude(
        counted_in=None
    )
    words = defaultdict(list)
    for answer in answers.defer("said", "search_text").order_by("pk"):
        if question := questions.get((interviews[answer.interview_id].version_id, answer.question)):
            shown = answer.get_state_display() if answer.value is None else question.show(answer.value)
            words[answer.interview_id, answer.question].append(shown)
    return words
