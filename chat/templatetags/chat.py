from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from chat.conversation.housekeeping import find_chats
from chat.conversation.registry import agents
from chat.conversation.spending.alerts import describe
from chat.models import CapAlert

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.inclusion_tag("chat/sidebar.html", takes_context=True)
def sidebar(context: template.Context) -> dict[str, Any]:
    user = context["user"]
    return {
        "user": user,
        "current": context.get("conversation"),
        "agents": [agent for agent in agents().values() if agent.may_start(user, {})],
        "chats": find_chats(user)[:30],
    }


@register.simple_tag
def todays_cap_alerts() -> list[str]:
    return [describe(alert) for alert in CapAlert.objects.filter(day=timezone.localdate()).order_by("pk")]
