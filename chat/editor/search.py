"""Postgres full-text search. The site is small, so nothing is indexed and nothing can go stale."""

from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.contrib.postgres.search import SearchQuery, SearchRank, SearchVector
from django.db.models import Func, OuterRef, QuerySet, TextField, Value

from chat.editor.models import Image, Page, Post, Section

_LANGUAGE = "english"


def search(rows: QuerySet[Any], words: str) -> QuerySet[Any]:
    """Returns the pages, posts or images that match, best first.

    With no words, it returns all of them, newest first.
    """
    if not words.strip():
        return rows.order_by("-updated_at")
    query = SearchQuery(words, config=_LANGUAGE, search_type="websearch")
    document = SearchVector("title", config=_LANGUAGE, weight="A") + SearchVector(
        *_TEXTS[rows.model], config=_LANGUAGE, weight="B"
    )
    found: QuerySet[Any] = rows.alias(document=document, rank=SearchRank(document, query))
    return found.filter(document=query).order_by("-rank", "-updated_at")


def _of_sections(field: str) -> Func:
    texts = ArraySubquery(Section.objects.filter(page=OuterRef("pk")).values(field))
    return Func(texts, Value(" "), function="array_to_string", output_field=TextField())


_TEXTS: dict[type, list[str | Func]] = {
    Page: ["slug", "summary", _of_sections("heading"), _of_sections("body")],
    Post: ["slug", "summary", "body"],
    Image: ["alt"],
}
