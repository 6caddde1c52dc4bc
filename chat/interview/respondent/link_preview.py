"""The card that chat apps and social sites show for a journey's link."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from chat.interview.models import Version
from chat.views import absolute


@dataclass(frozen=True)
class LinkPreview:
    url: str
    title: str
    description: str
    site_name: str
    image: str


def link_preview(request: HttpRequest, version: Version) -> LinkPreview:
    """Names the public link, even on a personal one's page, whose address is a secret."""
    journey, description = version.journey, " ".join(version.description.split())
    logo = reverse("interview:logo", args=[journey.logo_digest]) if journey.logo_digest else ""
    return LinkPreview(
        url=absolute(request, journey.get_absolute_url()),
        title=version.title,
        description=Truncator(description).chars(200) or _("Saved as you go, and you can change any answer"),
        site_name=version.name,
        image=logo and absolute(request, logo),
    )
