import json
import secrets
from decimal import Decimal
from itertools import count
from typing import Any

from django import template
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.shortcuts import resolve_url
from django.template.defaultfilters import floatformat
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from chat.conversations import Chat, Visitor
from chat.engine.agents.registry import agents, offered_to
from chat.engine.commands.chat_list import find_chats
from chat.engine.commands.starting import read_options
from chat.engine.spending.alerts import describe
from chat.engine.spending.caps import today
from chat.models import CapAlert
from chat.web.live.markdown import render as render_markdown
from chat.web.passes import frame_path

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.simple_tag
def sign_in_url() -> str:
    return resolve_url(settings.LOGIN_URL)


@register.inclusion_tag("chat/sidebar.html", takes_context=True)
def sidebar(context: template.Context) -> dict[str, Any]:
    user = context["user"]
    return {
        "user": user,
        "takes_chats": Visitor(user).takes_chats,
        "current": context.get("conversation"),
        "agents": offered_to(user),
        "chats": find_chats(user)[:30],
    }


@register.inclusion_tag("chat/embed.html", takes_context=True, name="chat")
def embed(
    context: template.Context, chat: Chat | str, mode: str = "panel", label: str = "", **options: Any
) -> dict[str, Any]:
    """Draws a chat, or an agent by its name, in a frame: as a panel or behind a launcher."""
    request, name = context.get("request"), chat.agent if isinstance(chat, Chat) else str(chat)
    if request is None:
        raise ImproperlyConfigured("{% chat %} needs `request` in the template's context.")
    if mode not in ("panel", "launcher"):
        raise ValueError(f"{{% chat %}}: mode must be 'panel' or 'launcher', not {mode!r}.")
    if name not in agents():
        raise ValueError(
            f"{{% chat %}} takes a Chat or the name of an agent in JOURNEY_AGENTS, not {name!r}."
        )
    agent = agents()[name]
    if not isinstance(chat, Chat):
        url = frame_path(request, agent=name, options=read_options(agent, options).model_dump(mode="json"))
    elif options:
        raise ValueError(
            f"{{% chat %}}: a Chat has its options already, so it takes no {', '.join(options)}."
        )
    else:
        url = frame_path(request, chat=str(chat.id))
    nonce = context.get("csp_nonce", getattr(request, "csp_nonce", None))  # Django's, or django-csp's.
    launchers = vars(request).setdefault("_chat_launchers", count(1))
    return {
        "url": url,
        "place": next(launchers) if mode == "launcher" else 0,
        "is_launcher": mode == "launcher",
        "id": f"journey-{secrets.token_hex(4)}",
        "label": label or agent.title or _("Chat"),
        "nonce": "" if nonce is None else str(nonce),
    }


register.filter("chat_markdown", render_markdown)


@register.simple_tag
def todays_cap_alerts() -> list[str]:
    return [describe(alert) for alert in CapAlert.objects.filter(day=today()).order_by("pk")]


@register.filter
def pretty(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


@register.filter
def dollars(cost: Decimal | None, places: int = 4) -> str:
    """Formats a cost. Only what was free is shown as zero."""
    if cost is None:
        return _("unpriced")
    least = Decimal(10) ** -places
    return f"< ${floatformat(least, places)}" if 0 < cost < least else f"${floatformat(cost, places)}"


@register.simple_tag
def timeline(run: dict[str, Any], span: dict[str, Any]) -> SafeString:
    """Draws a bar that shows when a step or a call took place in its run.

    The wait for the first token is marked separately.
    """
    scale = 100 / max(run["seconds"], 0.001)
    start = min(max((span["started_at"] - run["started_at"]).total_seconds() * scale, 0), 99)
    width, wait = max((span["seconds"] or 0) * scale, 1), (span.get("first_token_seconds") or 0) * scale
    return format_html(
        '<svg aria-hidden="true"><rect class="track" width="100%" height="100%"/>'
        '<rect x="{0}%" width="{1}%" height="100%"/>'
        '<rect class="wait" x="{0}%" width="{2}%" height="100%"/></svg>',
        *(f"{percent:.1f}" for percent in (start, width, wait)),
    )
