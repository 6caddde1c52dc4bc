"""Marks, assigns, tags and erases interviews: one, those that are ticked, or all that the filters leave."""

from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat import conversations
from chat.conversations import NotFound, Refusal, clean_text
from chat.interview.access.activity import Action, log_each
from chat.interview.models import Tag, Triage
from chat.interview.workspace.inbox.filters import Filters
from chat.interview.workspace.pages import POSTS, Visit, journey_page

MAX_CHANGED_AT_ONCE = 10_000
MAX_ERASED_AT_ONCE = 500  # Each takes a transaction, while the request waits.
MAX_TAGS = 20


@journey_page("view_interview", POSTS)
def act(visit: Visit) -> HttpResponse:
    data, query = visit.request.POST, visit.request.GET.urlencode()
    visit.require("delete_interview" if data.get("do") == "erase" else "change_interview")
    filters = Filters(visit.request.GET, visit.journey)
    try:
        if data.get("do") == "erase":
            return _erase(visit, _chosen(visit, filters, MAX_ERASED_AT_ONCE))
        ids = _chosen(visit, filters, MAX_CHANGED_AT_ONCE)
        with transaction.atomic():
            # On an interview's own page, any button also saves a change of its assignee.
            if data.get("do") == "assign" or data.get("was_assignee", data.get("assignee")) != data.get(
                "assignee"
            ):
                log_each(visit.user, visit.journey.pk, Action.CHANGED, _assign(visit, filters, ids), ids)
            if data.get("do") != "assign":
                log_each(visit.user, visit.journey.pk, Action.CHANGED, _change(visit, filters, ids), ids)
    except Refusal as refusal:
        messages.error(visit.request, str(refusal))
        ids = _ticked(visit)
    else:
        done = ngettext("Changed %(count)d interview.", "Changed %(count)d interviews.", len(ids))
        messages.success(visit.request, done % {"count": len(ids)})
    # Opening one that was just marked as new would mark it as read again.
    if "stay" in data and ids and data.get("mark") != Triage.Mark.NEW:
        return visit.go_to("interview", ids[0], query=query)
    return visit.go_to("inbox", query=query)


def _ticked(visit: Visit) -> list[UUID]:
    ids = []
    for text in visit.request.POST.getlist("interview"):
        with suppress(ValueError):
            ids.append(UUID(text))
    return ids


def _chosen(visit: Visit, filters: Filters, limit: int) -> list[UUID]:
    is_all = "all" in visit.request.POST
    found = filters.interviews if is_all else visit.journey.interviews.filter(pk__in=_ticked(visit))
    if not (ids := list(found.order_by("pk").values_list("pk", flat=True)[: limit + 1])):
        raise Refusal(_("Tick some interviews first."))
    if len(ids) > limit:
        raise Refusal(
            _("That works on up to %(limit)s at once. Narrow the filters.") % {"limit": f"{limit:,}"}
        )
    return ids


def _assign(visit: Visit, filters: Filters, ids: list[UUID]) -> str:
    if (assignee := visit.request.POST.get("assignee", "")) and assignee not in filters.people:
        raise Refusal(_("That person cannot read this journey’s interviews."))
    _set(ids, assignee_id=assignee or None)
    return _("Assigned to %(name)s.") % {"name": filters.people.get(assignee, _("nobody"))}


def _change(visit: Visit, filters: Filters, ids: list[UUID]) -> str:
    """Marks, tags or untags them, and returns what it did, for the log."""
    data = visit.request.POST
    if data.get("mark") in Triage.Mark.values:
        _set(ids, mark=data.get("mark"))
        return _("Marked as %(mark)s.") % {"mark": Triage.Mark(data.get("mark", "")).label}
    name = " ".join(clean_text(data.get("untag") or data.get("tag", "")).split())
    if not 0 < len(name) <= 40:
        raise Refusal(_("Type a tag, of up to 40 characters."))
    name = next((tag for tag in filters.tags if tag.casefold() == name.casefold()), name)
    if "untag" in data or data.get("do") == "untag":
        Tag.objects.filter(interview__in=ids, name=name).delete()
        return _("Removed a tag.")
    others = Tag.objects.filter(interview__in=ids).exclude(name=name).order_by().values("interview")
    if others.annotate(count=Count("*")).filter(count__gte=MAX_TAGS).exists():
        raise Refusal(_("An interview can have up to %(limit)d tags.") % {"limit": MAX_TAGS})
    tags = [Tag(interview_id=pk, journey=visit.journey, name=name) for pk in ids]
    Tag.objects.bulk_create(tags, ignore_conflicts=True, batch_size=1000)
    return _("Added a tag.")


def _set(ids: list[UUID], **fields: object) -> None:
    Triage.objects.bulk_create(
        [Triage(interview_id=pk, **fields) for pk in ids],
        update_conflicts=True,
        unique_fields=["interview"],
        update_fields=list(fields),
        batch_size=1000,
    )


def _erase(visit: Visit, ids: list[UUID]) -> HttpResponse:
    query, count = visit.request.GET.urlencode(), {"count": len(ids)}
    question = ngettext("Erase %(count)d interview?", "Erase %(count)d interviews?", len(ids)) % count
    explanation = _(
        "The messages, answers, files, notes, reports, personal links and webhook payloads are deleted "
        "for good. Emails, exports and webhooks that have already gone out are not."
    )
    # By their ids, so that one which arrives before the yes is not erased unseen.
    chosen = [("do", "erase"), *(("interview", str(pk)) for pk in ids)]
    back = visit.url("inbox", query=query)
    if asking := visit.ask_first(question, explanation, button=_("Yes, erase"), back=back, fields=chosen):
        return asking
    for pk in ids:
        with suppress(NotFound), transaction.atomic():
            conversations.erase(pk)
            visit.log(Action.ERASED, _("An interview."), pk)
    messages.success(
        visit.request,
        ngettext("Erased %(count)d interview.", "Erased %(count)d interviews.", len(ids)) % count,
    )
    return visit.go_to("inbox", query=query)
