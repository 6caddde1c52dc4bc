import logging
import re
from typing import Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext
from pydantic import Field

from chat.agents import Context, Output, in_database, tool
from chat.ai import ModelError
from chat.editor import semantic_search
from chat.editor.access import may_view
from chat.editor.search import search
from chat.editor.tools.menu import show_menu
from chat.editor.tools.previews import TEMPLATE, entity, preview
from chat.editor.tools.records import MODELS, Id, Input, Kind, brief, get_item, in_full, quoted, rows_of

logger = logging.getLogger(__name__)

HITS_PER_KIND, HITS_BY_MEANING = 10, 5
_EXACT = re.compile(r'"|(^|\s)-\w')  # A phrase or an exclusion asks for an exact match.


class Search(Input):
    query: str = Field("", max_length=200, description='Words, "a phrase", or -word. Empty lists the newest.')
    kind: Kind | None = None


class Read(Input):
    kind: Literal["page", "post", "image", "menu"]
    id: Id | None = Field(None, description="The menu has none.")


def _kinds(context: Context, request: Search) -> list[Kind]:
    return [kind for kind in MODELS if request.kind in (None, kind) and may_view(context.user, kind)]


@tool(
    effects="repeatable",
    allowed=lambda context, request: bool(_kinds(context, request)),
    progress=gettext_noop("Searching the site…"),
    template=TEMPLATE,
)
async def search_site(context: Context, request: Search) -> Output:
    """Search the full text of the site's pages, posts and images, in every state."""
    close, caveat = [], ""
    if (
        semantic_search.embedding_model()
        and re.search(r"\w", request.query)
        and not _EXACT.search(request.query)
    ):
        try:
            close = await semantic_search.closest(request.query)
        except (ModelError, TimeoutError) as error:
            logger.warning("Searching by meaning failed: %r", error)
            caveat = " Searching by meaning failed, so only the very words were looked for."
    return await in_database(_results, context, request, close, caveat)


def _results(context: Context, request: Search, close: list[semantic_search.Key], caveat: str) -> Output:
    rows = {str(kind): rows_of(MODELS[kind]) for kind in _kinds(context, request)}
    matches = {kind: search(rows[kind], request.query) for kind in rows}
    hits = [item for found in matches.values() for item in found[:HITS_PER_KIND]]
    matched = {(kind, pk) for kind, found in matches.items() for pk in found.values_list("pk", flat=True)}
    others = [(kind, pk) for kind, pk in close if kind in rows and (kind, pk) not in matched][
        :HITS_BY_MEANING
    ]
    hits += [item for kind, pk in others for item in rows[kind].filter(pk=pk)]
    total = len(matched) + len(others)
    if others:
        caveat = f" The last {len(others)} lack the words, but are close in meaning."
    line = ngettext("Searched the site: %(count)d result", "Searched the site: %(count)d results", total)
    return Output(
        {"line": line % {"count": total}, "cards": [preview(item) for item in hits], "is_list": True},
        for_model=quoted(f"Here are {len(hits)} of {total} results.{caveat}", [brief(item) for item in hits]),
        # A long list would push the person's current items out of the working memory.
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
