"""What saving a page and saving a post share: their fields, and the words in which a person is asked."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from django.utils.text import slugify
from django.utils.translation import gettext as _
from pydantic import Field

from chat.editor.links import outside_addresses
from chat.editor.models import Page, Post, State
from chat.editor.tools.records import Id, Input, check, get

Entry = TypeVar("Entry", Page, Post)


class SaveEntry(Input):
    id: Id | None = Field(None, description="Leave out to create one.")
    title: str | None = None
    slug: str | None = Field(None, description="The end of its address. A new one's comes from its title.")
    summary: str | None = Field(None, description="One plain sentence, shown under the title.")
    state: Literal["draft", "published", "archived"] | None = Field(None, description="A new one is a draft.")


def changed(model: type[Entry], request: SaveEntry, **more: object) -> Entry:
    """Returns the page or post as the request would leave it: validated, but not saved."""
    entry = get(model, request.id) if request.id else model(slug=slugify(request.title or "")[:80])
    fields = request.model_dump(include={"title", "slug", "summary", "state"}, exclude_none=True)
    for name, value in (fields | more).items():
        setattr(entry, name, value)
    check(entry)
    return entry


def question(entry: Page | Post, texts: Iterable[str]) -> str:
    """Returns the question that asks the person to approve a public change.

    `entry` is the page or post after the change. `texts` is all of its Markdown, whose outside links are
    listed because the call's arguments may not show them.
    """
    before = type(entry).objects.filter(pk=entry.pk or 0, state=State.PUBLISHED).first()
    if before is None:
        sentence = _("Publish the %(kind)s “%(title)s” at %(url)s, for anyone to see?")
    elif entry.is_public:
        sentence = _("Change the published %(kind)s “%(title)s”? Visitors will see it at once.")
    elif entry.state == State.ARCHIVED:
        sentence = _("Archive the %(kind)s “%(title)s”? Visitors will no longer see it.")
    else:
        sentence = _("Turn the %(kind)s “%(title)s” back into a draft? Visitors will no longer see it.")
    title, url = (before or entry).title, entry.get_absolute_url()
    sentence %= {"kind": entry._meta.verbose_name, "title": title, "url": url}
    if entry.is_public and (addresses := outside_addresses(texts)):
        sentence += " " + _("It links to %(addresses)s") % {"addresses": ", ".join(addresses)}
    return sentence
