"""A journey's settings, with what it has cost, and deleting it."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import conversations
from chat.interview.access.activity import Action
from chat.interview.access.roles import may_create
from chat.interview.models import Interview, Journey
from chat.interview.workspace.mail_rules import listed_rules
from chat.interview.workspace.pages import POSTS, READS_AND_POSTS, Visit, journey_page
from chat.interview.workspace.settings_form import SettingsForm


@journey_page("view_journey", READS_AND_POSTS)
def edit(visit: Visit) -> HttpResponse:
    if not visit.is_post:
        return render_settings(visit)
    visit.require("change_journey")
    request = visit.request
    form = SettingsForm(request.POST, request.FILES, journey=visit.journey, abilities=visit.abilities)
    if not form.is_valid():
        return render_settings(visit, form=form, status=422)
    form.save_settings()
    if names := [str(form[name].label) for name in form.changed_data]:
        visit.log(Action.CHANGED, _("Settings: %(names)s.") % {"names": "; ".join(names)})
    messages.success(request, _("The settings are saved."))
    return redirect("interview:manage:settings", form.instance.slug)


def render_settings(visit: Visit, **context: Any) -> HttpResponse:
    journey, abilities = visit.journey, visit.abilities
    context.setdefault("form", SettingsForm(None, None, journey=journey, abilities=abilities))
    return visit.render(
        "settings",
        webhooks=journey.webhooks.order_by("pk") if abilities & {"view_webhook", "change_webhook"} else None,
        mail_rules=listed_rules(visit),
        month=_months_cost(journey) if "view_interview" in abilities else None,
        may_create=may_create(visit.user),
        **context,
    )


@journey_page("delete_journey", POSTS)
def delete(visit: Visit) -> HttpResponse:
    """Deletes a journey that has no interviews. Answers are erased on purpose, and never as a side effect."""
    journey = visit.journey
    if journey.interviews.exists():
        messages.error(visit.request, _("It has interviews. Erase them first, in the inbox, or close it."))
        return visit.go_to("settings")
    question = _("Delete “%(title)s”?") % {"title": journey}
    explanation = _("Its questions, versions, links and log are deleted for good.")
    if asking := visit.ask_first(question, explanation, button=_("Delete"), back=visit.url("settings")):
        return asking
    for preview in Interview.objects.filter(version__journey=journey, journey=None):
        conversations.erase(preview.pk)
    journey.delete()
    messages.success(visit.request, _("The journey is deleted."))
    return redirect("interview:manage:home")


def _months_cost(journey: Journey) -> dict[str, Any]:
    first = timezone.localtime().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    totals = journey.interviews.filter(started_at__gte=first).aggregate(
        started=Count("pk"),
        cost=Sum("conversation__account__cost", default=0),
        charged=Count("conversation__account"),
        unpriced=Count("pk", filter=Q(conversation__account__unpriced_tokens__gt=0)),
    )
    return {**totals, "first": first, "each": totals["cost"] / max(totals["started"], 1)}
