from datetime import datetime
from typing import Any

from django import template
from django.http import QueryDict
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat.interview.access.roles import journeys_for, may_create
from chat.interview.models import Journey
from chat.interview.outbound.digests import unsent_digests
from chat.interview.outbound.mail import unsent

register = template.Library()


@register.simple_tag
def delivery_problems(journey: Journey) -> list[str]:
    """Returns a warning for each webhook that Journey switched off, and one for emails that have not gone."""
    problems = [
        _("The webhook to %(host)s was switched off. %(why)s Switch it on in Settings when it is mended.")
        % {"host": webhook.host, "why": webhook.get_why_off_display()}
        for webhook in journey.webhooks.filter(active=False).exclude(why_off="")
    ]
    if count := unsent(journey).values("pk").union(unsent_digests(journey).values("pk"), all=True).count():
        words = ngettext(
            "%(count)d email has not been sent. The delivery log says why.",
            "%(count)d emails have not been sent. The delivery log says why.",
            count,
        )
        problems.append(words % {"count": count})
    return problems


@register.filter
def has_workspace(user: Any) -> bool:
    return may_create(user) or journeys_for(user).exists()


@register.filter
def moment(value: datetime | None) -> str:
    """Formats a time in the active zone, and names that zone."""
    return date_format(timezone.localtime(value), "j M Y, H:i T") if value else ""


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "—"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 120:
        return _("%(hours)d h") % {"hours": round(minutes / 60)}
    return (_("%(minutes)d min %(seconds)d s") if minutes else _("%(seconds)d s")) % {
        "minutes": minutes,
        "seconds": rest,
    }


@register.simple_tag
def with_filter(view: QueryDict, add: str = "", remove: str = "") -> str:
    """Returns the view as a query, with a condition on an answer added or removed."""
    query = view.copy()
    query.setlist("where", [one for one in [*view.getlist("where"), add] if one and one != remove])
    return query.urlencode()


@register.simple_tag
def without(view: QueryDict, name: str) -> str:
    query = view.copy()
    query.pop(name, None)
    return query.urlencode()
