"""Reads all that the site's visitors can see, as plain values that can be compared."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.db.models import Func, Model, Q, TextField
from django.urls import reverse

from chat.editor.links import local_addresses
from chat.editor.models import HOME, Image, MenuItem, Page, Post, State

# Every other field counts as public, so a field that is added later is covered.
_UNSEEN_FIELDS = ("id", "updated_at", "page_id", "position")


@dataclass(frozen=True)
class PublicSite:
    entries: dict[str, dict[str, Any]]  # The fields of each published page and post, by its address.
    images: dict[int, dict[str, Any]]  # The alt text and a hash of each image that those show, by its id.
    menu: list[tuple[str, str]]  # Each label, with its address.

    def dead_links(self) -> set[tuple[str, str]]:
        """Returns the links into the site that lead nowhere: the address each is on, and its target."""
        root = reverse("editor:home")
        live = {
            root,
            reverse("editor:posts"),
            *self.entries,
            *([reverse("editor:page", args=[HOME])] if root in self.entries else []),
            *(Image(pk=pk).get_absolute_url() for pk in self.images),
        }
        dead = set()
        for address, entry in self.entries.items():
            texts = [part["body"] for part in entry.get("sections", [entry]) if root in part["body"]]
            paths = {urlsplit(link).path.rstrip("/") + "/" for link in local_addresses(texts)}
            dead |= {(address, path) for path in paths - live if path.startswith(root)}
        return dead


def read_public_site() -> PublicSite:
    pages = Page.objects.filter(state=State.PUBLISHED).order_by("slug").prefetch_related("sections")
    posts = Post.objects.filter(state=State.PUBLISHED).order_by("slug")
    entries = {
        page.get_absolute_url(): {
            **_fields(page),
            "sections": [_fields(each) for each in page.sections.all()],
        }
        for page in pages
    } | {post.get_absolute_url(): _fields(post) for post in posts}
    shown = Image.objects.filter(Q(sections__page__in=pages) | Q(posts__in=posts)).values("pk")
    images = (
        Image.objects.filter(pk__in=shown)
        .order_by("pk")
        .values("pk", "alt", "media_type", picture=Func("data", function="md5", output_field=TextField()))
    )
    menu = [(item.label, item.url) for item in MenuItem.shown()]
    return PublicSite(entries, {image["pk"]: dict(image) for image in images}, menu)


def _fields(row: Model) -> dict[str, Any]:
    names = (field.attname for field in row._meta.concrete_fields)
    return {name: getattr(row, name) for name in names if name not in _UNSEEN_FIELDS}
