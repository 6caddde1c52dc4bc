"""A survey as a tree of elements, each on its way to being an item of the journey."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from chat.interview.definitions.importers.keys import Keys
from chat.interview.definitions.importers.surveyjs.sizes import refuse_if_over
from chat.interview.definitions.importers.surveyjs.source import Source
from chat.interview.expressions.syntax import Node
from chat.interview.expressions.values import Kind, Type

Item = dict[str, Any]
Style = Literal["line", "plain", "markdown", "address"]  # A plain line takes no pipes.


class Wording(NamedTuple):
    """Words for a field. They are written once every item has a key to be piped by."""

    holder: Item
    field: str
    parts: tuple[Any, ...]  # Each is text, or an object by locale.
    style: Style
    limit: int


@dataclass(eq=False)
class Scope:
    """The names of the whole survey, or those that follow a prefix such as `panel.` or `row.`."""

    prefix: str = ""
    parent: "Scope | None" = None
    repeat: "Element | None" = None  # The nearest one around it.
    names: dict[str, list["Element"]] = field(default_factory=dict)

    def add(self, name: str, element: "Element") -> None:
        self.names.setdefault(name.lower(), []).append(element)


@dataclass(eq=False)
class Element:
    source: Source
    scope: Scope
    item: Item
    type: Type = field(default_factory=lambda: Type(Kind.NOTHING))
    children: list["Element"] = field(default_factory=list)
    inner: Scope | None = None  # The names of its parts.
    rows: dict[str, str] = field(default_factory=dict)  # A matrix's values, by their names in the survey.
    wordings: list[Wording] = field(default_factory=list)
    shown_if: list[str] = field(default_factory=list)  # As SurveyJS writes them.
    options_if: dict[str | int, str] = field(default_factory=dict)  # By the option's value.
    formula: str = ""  # Of a computed value.
    conditions: list[Node] = field(default_factory=list)
    uses_computed: bool = False
    may_not_apply: bool = False  # It has lost a condition, so nobody must be made to answer it.
    key_words: str = ""  # What to make its key from, if not its name.
    page: int = 0
    position: int = 0
    end: int = 0  # The position of the last element in it.

    @property
    def key(self) -> str:
        return str(self.item["key"])

    @property
    def is_computed(self) -> bool:
        return bool(self.item["type"] == "computed")

    @property
    def is_repeat(self) -> bool:
        return "repeat" in self.item

    def say(
        self, field: str, *parts: Any, style: Style = "line", limit: int = 1000, on: Item | None = None
    ) -> None:
        if given := tuple(part for part in parts if part not in (None, "", {})):
            self.wordings.append(Wording(self.item if on is None else on, field, given, style, limit))

    def tree(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.tree()


@dataclass(eq=False)
class Survey:
    source: Source
    scope: Scope = field(default_factory=Scope)
    pages: list[Element] = field(default_factory=list)
    values: list[Element] = field(default_factory=list)  # Computed, and on no page.
    keys: Keys = field(default_factory=Keys)
    hidden: dict[str, str] = field(default_factory=dict)  # Keys, by their names in the survey.
    sources: dict[str, Source] = field(default_factory=dict)  # By key.
    skips: dict[Element, list[Node]] = field(default_factory=dict)  # When each page is left unfinished.
    counts: Counter[str] = field(default_factory=Counter)

    def elements(self) -> Iterator[Element]:
        for top in [*self.pages, *self.values]:
            yield from top.tree()

    def count(self, name: str, more: int = 1) -> None:
        self.counts[name] += more
        refuse_if_over(name, self.counts[name])

    def element(self, source: Source, scope: Scope, type: str, name: str = "") -> Element:
        self.count("items")
        return Element(source, scope, {"key": "", "type": type, "source_id": name[:255]})
