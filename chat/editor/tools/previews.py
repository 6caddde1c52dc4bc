"""What a result's card shows: plain text, and addresses that the server made."""

from typing import Any

from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.agents import Entity, Output
from chat.editor.models import Image, Page, Post
from chat.editor.tools.records import Item, brief, kind_of, quoted

TEMPLATE = "editor/preview.html"


def preview(item: Item) -> dict[str, Any]:
    card: dict[str, Any] = {
        "kind": str(capfirst(item._meta.verbose_name)),
        "title": item.title,
        "url": item.get_absolute_url(),
        "admin_url": reverse(f"admin:editor_{kind_of(item)}_change", args=[item.pk]),
    }
    if isinstance(item, Image):
        return {**card, "text": item.alt, "image_id": item.pk}
    card |= {"state": item.state, "state_label": str(item.get_state_display()), "text": item.summary}
    if isinstance(item, Post):
        return {**card, "image_id": item.image_id}
    sections = list(item.sections.all())
    image_id = next((section.image_id for section in sections if section.image_id), None)
    return {**card, "parts": [str(section) for section in sections], "image_id": image_id}


def entity(item: Item, *, gone: bool = False) -> Entity:
    return Entity(kind_of(item), str(item.pk), item.title, gone=gone)


def saved(item: Item, *, is_new: bool) -> Output:
    facts = brief(item)
    if isinstance(item, Page):
        facts["sections"] = list(item.sections.values("id", "heading"))
    return Output(
        {"line": _("Created") if is_new else _("Saved"), "cards": [preview(item)]},
        for_model=quoted("Saved, as follows.", facts),
        entities=[entity(item)],
    )
