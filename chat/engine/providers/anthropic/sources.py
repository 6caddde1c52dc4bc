"""Finds the web pages behind a reply that used web search."""

from typing import Any

from chat.engine.core.parts import Source
from chat.engine.core.text import clean


def sources_in(blocks: list[dict[str, Any]]) -> list[Source]:
    """Returns the pages that a reply cites or, if it cites none, those that its searches found."""
    cited = [citation for block in blocks for citation in block.get("citations") or ()]
    results = [block.get("content") for block in blocks if block["type"] == "web_search_tool_result"]
    # A failed search has an error in place of the list.
    found = [page for pages in results if isinstance(pages, list) for page in pages]
    return _on_the_web(cited) or _on_the_web(found)


def _on_the_web(pages: list[dict[str, Any]]) -> list[Source]:
    titles = {clean(str(page.get("url"))): clean(str(page.get("title") or "")) for page in pages}
    return [
        Source(url, title[:200]) for url, title in titles.items() if url.startswith(("https://", "http://"))
    ]
