"""One interview: its answers beside the person's words, its notes, its report and its transcript."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import conversations
from chat.conversations import Refusal, clean_text
from chat.interview.access.activity import Action
from chat.interview.access.roles import name_of, readers_of
from chat.interview.answers.alerts import alerts_of
from chat.interview.answers.answer_sheet import ending_of, sheet_of, worded_for_staff
from chat.interview.interviewer.transitions import ASK_USER
from chat.interview.languages import name_of_language
from chat.interview.models import Interview, Triage
from chat.interview.outbound.findings import SUMMARY, THEMES, ModelFindings
from chat.interview.reports.building import Reports
from chat.interview.respondent import commands
from chat.interview.text import whole_number
from chat.interview.workspace.inbox.filters import IS_NEW, Filters
from chat.interview.workspace.inbox.order import Order
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page

MAX_NOTES = 200


@journey_page("view_interview", READS_AND_POSTS)
def show(visit: Visit, interview_id: UUID) -> HttpResponse:
    found = visit.journey.interviews.select_related(
        "conversation__user", "version", "triage", "personal_link"
    )
    interview, problem = get_object_or_404(found, pk=interview_id), ""
    if visit.is_post:
        visit.require("change_interview")
        back = visit.url("interview", interview_id, query=visit.request.GET.urlencode())
        if "delete_note" in visit.request.POST and (
            asking := visit.ask_first(
                _("Delete this note?"), _("It cannot be undone."), button=_("Delete"), back=back
            )
        ):
            return asking
        try:
            visit.log(Action.CHANGED, _change(visit, interview), interview.pk)
            return redirect(back)
        except Refusal as refusal:
            problem = str(refusal)
    visit.log_once(Action.VIEWED, _("An interview."), interview.pk)
    with worded_for_staff(interview):
        return _render(visit, interview, problem)


def _render(visit: Visit, interview: Interview, problem: str) -> HttpResponse:
    has_transcript = "view_conversation" in visit.abilities and not interview.entered_by
    by_ai = ModelFindings(visit.journey.pk).of([interview.pk])[interview.pk]
    return visit.render(
        "inbox/interview",
        status=422 if problem else 200,
        problem=problem,
        interview=interview,
        triage=_mark_as_read(visit, interview),
        answered_in=name_of_language(interview.language, "en") if interview.version.languages else "",
        marks=Triage.Mark.choices,
        site_zone=timezone.get_default_timezone_name(),
        rows=_rows(interview),
        raised=alerts_of(interview),
        sheet=sheet_of(interview),
        ending=ending_of(interview),
        reports=Reports(interview),
        summary=by_ai.get(SUMMARY),
        themes=[(name, one) for name, themes in by_ai.get(THEMES, {}).items() for one in themes or ()],
        account=getattr(interview.conversation, "account", None),
        people={user.pk: name_of(user) for user in readers_of(visit.journey)},
        notes=[
            (note, note.author and name_of(note.author)) for note in interview.notes.select_related("author")
        ],
        known_tags=visit.journey.tags.values_list("name", flat=True).distinct()[:200],
        transcript=conversations.get(interview.pk).messages() if has_transcript else [],
    )


@journey_page("view_interview")
def step(visit: Visit, interview_id: UUID) -> HttpResponse:
    """Opens the next interview under the inbox's filters and order, or with `back` the previous."""
    query = visit.request.GET.copy()
    backwards = bool(query.pop("back", None))
    order = Order(query.get("sort", ""), _with_those_just_read(visit, query))
    if found := order.beside(interview_id, backwards=backwards):
        return visit.go_to("interview", found, query=query.urlencode())
    messages.info(visit.request, _("That was the first one.") if backwards else _("That was the last one."))
    return visit.go_to("inbox", query=query.urlencode())


def _with_those_just_read(visit: Visit, query: QueryDict) -> Filters:
    """Returns the filters, under which one that this user has just opened still counts as new."""
    if query.get("mark") != Triage.Mark.NEW:
        return Filters(query, visit.journey)
    unmarked, since = query.copy(), timezone.now() - timedelta(hours=1)
    del unmarked["mark"]
    filters = Filters(unmarked, visit.journey)
    opened = visit.journey.activity.filter(
        username=visit.user.get_username(), action=Action.VIEWED, created_at__gt=since
    )
    is_just_read = Q(
        triage__mark=Triage.Mark.READ, pk__in=opened.exclude(interview_id=None).values("interview_id")
    )
    filters.interviews = filters.interviews.filter(IS_NEW | is_just_read)
    return filters


def _change(visit: Visit, interview: Interview) -> str:
    """Adds or deletes a note, or corrects an answer. Returns what it did, for the log."""
    data = visit.request.POST
    if "delete_note" in data:
        mine = Q() if "delete_interview" in visit.abilities else Q(author=visit.user)
        get_object_or_404(
            interview.notes.filter(mine), pk=whole_number(data.get("delete_note", "")) or 0
        ).delete()
        return _("Deleted a note.")
    if "note" in data:
        if not (text := clean_text(data.get("note", ""))):
            raise Refusal(_("Type a note first."))
        if interview.notes.count() >= MAX_NOTES:
            raise Refusal(_("An interview can have up to %(limit)d notes.") % {"limit": MAX_NOTES})
        interview.notes.create(author=visit.user, text=text)
        return _("Added a note.")
    commands.correct_as_staff(interview.pk, key=data.get("key", ""), text=data.get("text", ""))
    messages.success(visit.request, _("The answer is corrected."))
    with worded_for_staff(interview):
        label = commands.find_row(interview, data.get("key", "")).label
    return _("Corrected “%(name)s”.") % {"name": label}


def _mark_as_read(visit: Visit, interview: Interview) -> Triage:
    triage = getattr(interview, "triage", None) or Triage(interview=interview)
    if triage.mark == Triage.Mark.NEW and "change_interview" in visit.abilities:
        Triage.objects.bulk_create([triage], ignore_conflicts=True)
        Triage.objects.filter(pk=interview.pk, mark=Triage.Mark.NEW).update(mark=Triage.Mark.READ)
        triage.mark = Triage.Mark.READ
    return triage


def _rows(interview: Interview) -> list[dict[str, Any]]:
    """Returns each question as its card last put it, with its answer's earlier values."""
    is_translated = interview.language in interview.version.languages
    cards = interview.conversation.calls.filter(name=ASK_USER, interactive=True).order_by("pk")
    wordings = {
        card["fieldName"]: card.get("question")
        for card in cards.values_list("input", flat=True)
        if card and "fieldName" in card and "offer" not in card
    }
    history = {
        one.key: list(one.history.all())[-2::-1] for one in interview.answers.prefetch_related("history")
    }
    return [
        {
            "row": row,
            "asked": (not is_translated and wordings.get(row.path)) or row.worded.question,
            "translated": is_translated and wordings.get(row.path),
            "earlier": [(row.show(old), old) for old in history.get(row.path, ())],
        }
        for row in sheet_of(interview).listed
    ]
