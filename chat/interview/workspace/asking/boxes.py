"""A tool's result. The page draws it, and the model is told the same figures and quotes."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from chat.agents import Output, quote
from chat.interview.models import Journey
from chat.interview.workspace.asking.catalogue import shortened
from chat.interview.workspace.findings.charts import Bar
from chat.interview.workspace.inbox.filters import Filters


@dataclass
class TableRow:
    label: str
    cells: list[str]
    url: str = ""


@dataclass
class Quote:
    interview: str
    question: str
    said: str
    day: str
    url: str

    @classmethod
    def of(cls, journey: Journey, interview_id: UUID, question: str, said: str, when: datetime) -> "Quote":
        return cls(
            interview=str(interview_id),
            question=shortened(question),
            said=said,
            day=date_format(timezone.localdate(when), "j M Y"),
            url=reverse("interview:manage:interview", args=[journey.slug, interview_id]),
        )


@dataclass
class Box:
    title: str
    conditions: list[str] = field(default_factory=list)  # Which interviews it is about, in words.
    url: str = ""  # Those interviews in the inbox, or on the page of themes.
    has_themes: bool = False  # A model made those, so the box must not say that it is only answers.
    figures: list[tuple[str, str]] = field(default_factory=list)  # Not a dict, which Postgres would reorder.
    bars: list[dict[str, Any]] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    rows: list[TableRow] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def about(cls, title: str, filters: Filters) -> "Box":
        conditions = [*map(str, filters.conditions), *(words for _name, words in filters.in_words)]
        return cls(shortened(title), conditions, inbox_url(filters.journey, filters.query))

    def add_bar(self, bar: Bar, url: str = "") -> None:
        link = url if bar.amount else ""
        self.bars.append(
            {"label": shortened(bar.label), "count": bar.amount, "percent": round(bar.percent), "url": link}
        )

    def as_output(self) -> Output:
        shown = asdict(self)
        told = {name: _without_links(value) for name, value in shown.items() if value and name != "url"}
        return Output(shown, for_model=as_data(told))


def as_data(facts: Any) -> str:
    return f"<data>{quote(facts)}</data>"


def quotes_in(told: str) -> list[dict[str, str]]:
    """Returns the quotes in what a tool told the model. Erasure relies on it for every release's chats."""
    quotes: list[dict[str, str]] = json.loads(told.removeprefix("<data>").removesuffix("</data>")).get(
        "quotes", []
    )
    return quotes


def interviews_in(told: str) -> set[UUID]:
    return {UUID(one["interview"]) for one in quotes_in(told)}


def inbox_url(journey: Journey, query: QueryDict) -> str:
    path = reverse("interview:manage:inbox", args=[journey.slug])
    return f"{path}?{query.urlencode()}" if query else path


def _without_links(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_links, value))
    return {name: one for name, one in value.items() if name != "url"} if isinstance(value, dict) else value
