"""The page that turns summaries on, and holds the operator's tags."""

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.access.activity import Action
from chat.interview.analysis import labels
from chat.interview.analysis.backlog import findings_of
from chat.interview.analysis.control import analysis_of
from chat.interview.models import Analysis, Finding, Label
from chat.interview.text import storable, whole_number
from chat.interview.workspace.findings.analyses import status_of, steer
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page

_LATEST = 5


@journey_page("view_interview", READS_AND_POSTS)
def show(visit: Visit) -> HttpResponse:
    analysis, problem = analysis_of(visit.journey), ""
    if visit.is_post:
        visit.require("change_interview")
        try:
            return _change(visit, analysis) or visit.go_to("summaries")
        except Refusal as refusal:
            problem = str(refusal)
    tags = Label.objects.filter(analysis=analysis.pk or 0).annotate(count=Count("evidence")).order_by("pk")
    data = visit.request.POST if visit.is_post else visit.request.GET
    edited = next((tag for tag in tags if str(tag.pk) == data.get("tag")), None)
    entered = {
        name: storable(visit.request.POST.get(name, getattr(edited, name, "")))
        for name in ("name", "description")
    }
    summed_up = findings_of(analysis).filter(outcome=Finding.Outcome.READ)
    visit.log_once(Action.VIEWED, _("The summaries."))
    return visit.render(
        "findings/summaries",
        status=422 if problem else 200,
        problem=problem,
        tags=tags,
        edited=edited,
        entered=entered,
        latest=summed_up.order_by("-pk").prefetch_related("evidence__label")[:_LATEST],
        **status_of(visit, analysis),
    )


def _change(visit: Visit, analysis: Analysis) -> HttpResponse | None:
    data = visit.request.POST
    tag_id = whole_number(data.get("tag", "")) or 0
    if data.get("do") == "delete_tag":
        return _delete_tag(visit, analysis, tag_id)
    if data.get("do") != "save_tag":
        return steer(visit, analysis, _("the summaries"))
    words = {name: data.get(name, "") for name in ("name", "description")}
    if tag_id:
        labels.rename(analysis, tag_id, **words)
    else:
        labels.add_tag(analysis, **words)
    visit.log(
        Action.CHANGED, _("Changed a tag for summaries.") if tag_id else _("Added a tag for summaries.")
    )
    if findings_of(analysis).exists():
        messages.success(visit.request, _("Saved. To have earlier interviews tagged anew, start again."))
    return None


def _delete_tag(visit: Visit, analysis: Analysis, tag_id: int) -> HttpResponse | None:
    if (tag := Label.objects.filter(analysis=analysis.pk or 0, pk=tag_id).first()) is None:
        raise Http404
    question = _("Delete the tag “%(name)s”?") % {"name": tag.name}
    explanation = _("It is taken off every interview that has it.")
    if asking := visit.ask_first(question, explanation, button=_("Delete"), back=visit.url("summaries")):
        return asking
    labels.delete_tag(analysis, tag_id)
    visit.log(Action.CHANGED, _("Deleted a tag for summaries."))
    return None
