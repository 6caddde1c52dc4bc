from urllib.parse import urlsplit

from django import template
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat.interview.models import Journey
from chat.interview.outbound.mail import unsent

register = template.Library()


@register.simple_tag
def delivery_problems(journey: Journey) -> list[str]:
    """Returns a warning for each webhook that Journey switched off, and one for emails that have not gone."""
    problems = [
        _("The webhook to %(host)s was switched off. %(why)s Switch it on in Settings when it is mended.")
        % {"host": urlsplit(webhook.url).hostname, "why": webhook.get_why_off_display()}
        for webhook in journey.webhooks.filter(active=False).exclude(why_off="")
    ]
    if count := unsent(journey).count():
        words = ngettext(
            "%(count)d email has not been sent. The delivery log says why.",
            "%(count)d emails have not been sent. The delivery log says why.",
            count,
        )
        problems.append(words % {"count": count})
    return problems
