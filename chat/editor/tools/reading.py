from typing import Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext
from pydantic import Field

from chat.agents import Context, Output, tool
from chat.editor.access import may_view
from chat.editor.search import search
from chat.editor.tools.menu import show_menu
from chat.editor.tools.previews import TEMPLATE, entity, preview
from chat.editor.tools.records import MODELS, Id, Input, Kind, brief, get_item, in_full, quoted, rows_of

HITS_PER_KIND = 10


class Search(Input):
    query: str = Field("", max_length=200, description='Words, "a phrase", or -word. Empty lists the newest.')
    kind: Kind | None = None


class Read(Input):
    kind: Literal["page", "post", "image", "menu"]
    id: Id | None = Field(None, description="The menu has none.")


def _kinds(context: Context, request: Search) -> list[Kind]:
    return [kind for kind in MODELS if request.kind in (None, kind) and may_view(context.user, kind)]


@tool(
    effects="database",
    allowed=lambda context, request: bool(_kinds(context, request)),
    progress=gettext_noop("Searching the site…"),
    template=TEMPLATE,
)
def search_site(context: Context, request: Search) -> Output:
    """Search the full text of the site's pages, posts and images, in every state."""
    matches = [search(rows_of(MODELS[kind]), request.query) for kind in _kinds(context, request)]
    hits = [item for rows in matches for item in rows[:HITS_PER_KIND]]
    total = sum(rows.count() for rows in matches)
    line = ngettext("Searched the site: %(count)d result", "Searched the site: %(count)d results", total)
    return Output(
        {"line": line % {"count": total}, "cards": [preview(item) for item in hits], "is_list": True},
        for_model=quoted(f"Here are {len(hits)} of {total} results.", [brief(item) for item in hits]),
        # A long list would push out of memory what the person has been working on.
        entities=[entity(item) for item in hits] if len(hits) <= 3 else [],
    )


@tool(
    effects="database",
    allowed=lambda context, request: may_view(context.user, request.kind.replace("menu", "menuitem")),
    progress=gettext_noop("Reading…"),
    template=TEMPLATE,
)
def read(request: Read) -> Output:
    """Read all of a page with its sections, a post, an image's details, or the menu."""
    if request.kind == "menu":
        return show_menu(_("Read"))
    item = get_item(request.kind, request.id)
    return Output(
        {"line": _("Read"), "cards": [preview(item)], "is_list": True},
        for_model=quoted(f"The {request.kind} is as follows.", in_full(item)),
        entities=[entity(item)],
    )
