"""Frames for the socket, made from the page's own partials."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.template.loader import render_to_string

from chat.web.live.page import Page
from chat.web.live.pieces import ShownMessage

# Daphne closes a socket that is sent more than 1 MiB at once, and a character can take four bytes.
_FRAME_LENGTH = 200_000
_REGIONS = {
    "title": "chat/regions/title.html",
    "status": "chat/regions/status.html",
    "stop": "chat/regions/stop.html",
}


def morph(element_id: str, html: str) -> str:
    return f'<hx-partial hx-target="#{element_id}" hx-swap="innerMorph">{html}</hx-partial>'


def tail(element_id: str, start: int, html: str, inside: str = "") -> str:
    """Returns a fragment that replaces an element's children, or a code block's lines, from `start` on.

    It is safe to apply twice.
    """
    return f'<hx-partial hx-target="#{element_id}{inside}" hx-swap="tail from:{start}">{html}</hx-partial>'


def message_frames(messages: Sequence[ShownMessage], start: int, context: dict[str, Any]) -> Iterator[str]:
    batch = ""
    for message in messages:
        html = render_to_string("chat/message.html", {**context, "message": message})
        if batch and len(batch) + len(html) > _FRAME_LENGTH:
            yield tail("messages", start, batch)
            start, batch = message.depth, ""
        batch += html
    yield tail("messages", start, batch)


def render_earlier(page: Page, messages: Sequence[ShownMessage]) -> str:
    return render_to_string("chat/regions/earlier.html", {**page.context(), "transcript": messages})


def render_regions(page: Page) -> dict[str, str]:
    """Returns the HTML of each region and slot around the messages, by element id."""
    context = page.regions_context()
    templates = _REGIONS | {str(slot): template for slot, template in page.agent.slots.items()}
    return {name: render_to_string(template, context) for name, template in templates.items()}
