"""The parts of Share that carry a journey elsewhere: the code for a website, and the QR code."""

from io import BytesIO
from typing import Any

import segno
from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from chat.conversations import NotFound
from chat.interview.access.activity import Action
from chat.interview.definitions.origins import MAX_EMBEDDING_SITES, origin_of
from chat.interview.definitions.publishing import document_of, publish
from chat.interview.definitions.validation import check
from chat.interview.models import Journey
from chat.interview.respondent.embedding import middleware
from chat.interview.workspace.builder.draft import Draft
from chat.interview.workspace.pages import Visit, journey_page
from chat.views import absolute

_QR_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


class SitesForm(forms.Form):
    sites = forms.CharField(
        label=_("Websites that may show it"),
        help_text=_("One on each line. With and without www are two websites. No other can show it."),
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 2, "placeholder": "www.clinic.example", "spellcheck": "false"}),
    )

    def clean_sites(self) -> list[str]:
        """Takes addresses as people paste them: with a page, or with no https://."""
        typed = self.cleaned_data["sites"].replace(",", " ").replace(";", " ").split()
        try:
            origins = [origin_of(one if "://" in one else f"https://{one}") for one in typed]
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        if len(set(origins)) > MAX_EMBEDDING_SITES:
            raise forms.ValidationError(_("Give up to %(limit)d websites.") % {"limit": MAX_EMBEDDING_SITES})
        return list(dict.fromkeys(origins))


def embedding_context(visit: Visit, form: SitesForm | None = None) -> dict[str, Any]:
    """Returns what Share's section on websites shows, or nothing if the journey cannot be embedded."""
    journey, script = visit.journey, absolute(visit.request, reverse("interview:loader"))
    if not (journey.published and middleware.is_installed()):
        return {}
    tag = format_html('<script src="{}" data-journey="{}"', script, journey.slug)
    popup = format_html(' data-mode="popup" data-label="{}"', journey.published.title)
    return {
        "form": form or SitesForm(initial={"sites": "\n".join(journey.published.embed)}),
        "in_place": f"{tag}></script>",
        "popup": f"{tag}{popup}></script>",
    }


def save_sites(visit: Visit, origins: list[str]) -> None:
    """Changes both the draft and what is published, which gets a version with no other change."""
    with transaction.atomic():
        journey = Journey.objects.select_for_update(no_key=True).get(pk=visit.journey.pk)
        if journey.draft is not None:
            journey.draft = with_sites(journey.draft, origins)
            journey.draft_revision += 1
            journey.save(update_fields=["draft", "draft_revision"])
        if journey.published:
            publish(check(with_sites(document_of(journey.published), origins)))
    visit.log(Action.CHANGED, str(_("Changed the websites that may show it.")))
    messages.success(visit.request, _("The websites are saved."))


def with_sites(document: dict[str, Any], origins: list[str]) -> dict[str, Any]:
    rest = {key: value for key, value in document.items() if key != "embed"}
    # The key is format 2's, in which the braces of a format 1 journey must be doubled. A draft does that.
    return {**Draft(rest).document, "embed": origins} if origins else rest


@journey_page("view_journey")
def qr_code(visit: Visit, format: str) -> HttpResponse:
    if format not in _QR_MEDIA_TYPES:
        raise NotFound(str(_("A QR code comes as PNG or SVG.")))
    image, link = BytesIO(), absolute(visit.request, visit.journey.get_absolute_url())
    segno.make_qr(link, error="m").save(image, kind=format, scale=24, light="#fff")
    disposition = content_disposition_header(True, f"{visit.journey.slug}-qr.{format}")
    return HttpResponse(
        image.getvalue(), _QR_MEDIA_TYPES[format], headers={"Content-Disposition": disposition}
    )
