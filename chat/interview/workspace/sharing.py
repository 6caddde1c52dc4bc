"""The public link, and personal links."""

from datetime import timedelta
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.interview.access.activity import Action
from chat.interview.definitions.errors import InvalidJourney
from chat.interview.models import Journey
from chat.interview.respondent import admission, prefills
from chat.interview.text import whole_number
from chat.interview.workspace.embedding import SitesForm, embedding_context, save_sites
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page
from chat.views import absolute


class LinkForm(forms.Form):
    label = forms.CharField(label=_("Who it is for"), max_length=200, help_text=_("Only staff see this."))
    days = forms.IntegerField(
        label=_("Expires after, in days"),
        initial=30,
        min_value=1,
        max_value=3650,
        required=False,
        help_text=_("Empty for never."),
    )

    def __init__(self, data: Any, journey: Journey) -> None:
        super().__init__(data, label_suffix="")
        for question in prefills.prefillable(journey.published) if journey.published else ():
            hint = ", ".join(question.labels[:3]) + ("…" if len(question.labels) > 3 else "")
            self.fields[f"answer-{question.key}"] = forms.CharField(
                label=str(question),
                required=False,
                max_length=20_000,
                widget=forms.TextInput({"placeholder": hint}),
            )

    @property
    def prefills(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("answer-")]


@journey_page("view_journey", READS_AND_POSTS)
def share(visit: Visit) -> HttpResponse:
    request, journey = visit.request, visit.journey
    if visit.is_post and "withdraw" in request.POST:
        return _withdraw(visit)
    form, new_link = LinkForm(None, journey), ""
    sites = SitesForm(request.POST) if "sites" in request.POST else None
    if sites:
        visit.require("change_journey")
        if sites.is_valid():
            save_sites(visit, sites.cleaned_data["sites"])
            return visit.go_to("share")
    elif visit.is_post:
        visit.require("add_personallink")
        form = LinkForm(request.POST, journey)
        if journey.published and form.is_valid() and (secret := _create(journey, form)):
            visit.log(Action.CHANGED, str(_("Made a personal link.")))
            new_link = absolute(request, reverse("interview:personal", args=[journey.slug, secret]))
            form = LinkForm(None, journey)
    links = Paginator(
        journey.personal_links.filter(invitee=None).select_related("interview").order_by("-pk"), 25
    )
    return visit.render(
        "share",
        status=422 if form.errors or sites else 200,
        embedding=embedding_context(visit, sites),
        public_link=absolute(request, journey.get_absolute_url()),
        new_link=new_link,
        form=form,
        page=links.get_page(request.GET.get("page")),
    )


def _withdraw(visit: Visit) -> HttpResponse:
    visit.require("delete_personallink")
    explanation = _("It stops working, and browsers that used it are shut out. Any answers are kept.")
    if asking := visit.ask_first(
        str(_("Withdraw this link?")), str(explanation), button=str(_("Withdraw")), back=visit.url("share")
    ):
        return asking
    admission.withdraw_link(visit.journey, whole_number(visit.request.POST.get("withdraw", "")) or 0)
    visit.log(Action.CHANGED, str(_("Withdrew a personal link.")))
    return visit.go_to("share")


def _create(journey: Journey, form: LinkForm) -> str:
    days = form.cleaned_data["days"]
    try:
        return admission.create_link(
            journey,
            label=form.cleaned_data["label"],
            prefill={
                field.name.removeprefix("answer-"): form.cleaned_data[field.name] for field in form.prefills
            },
            expires_at=timezone.now() + timedelta(days=days) if days else None,
        )
    except InvalidJourney as mistakes:
        for (key,), problem in mistakes.found:
            form.add_error(f"answer-{key}", problem)
        return ""
