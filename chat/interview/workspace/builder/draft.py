"""A draft as a tree of nodes. Unlike a checked journey, it can hold any mistake.

An item or an option that has not been published has a made-up id for its key or value. `finishing` gives it
a readable one from its words, once those are settled.
"""

import json
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.text import camel_case_to_spaces, capfirst
from django.utils.translation import gettext as _
from pydantic import ValidationError

from chat.interview.definitions.importers.keys import is_a_key, label_from, shorten
from chat.interview.definitions.translations import untranslated
from chat.interview.expressions.piping import escape_braces, fill, has_braces
from chat.interview.expressions.syntax import PATH, Reference
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.base.registry import item_types, load_item
from chat.interview.question_types.group import Group

Document = dict[str, Any]
NEW_ID = re.compile(r"new-[0-9a-f]{8}")
_REFERENCE = re.compile(rf"\{{\{{{PATH}\}}\}}|\{{({PATH})\}}")
DISPLACED = (
    "displaced"  # In a draft: the path that an item had, by the id that it got on meeting its namesake.
)
_LOGIC = ("when", "check", "filter")


def new_id() -> str:
    return f"new-{secrets.token_hex(4)}"


@dataclass(eq=False)
class DraftNode:
    """An item where it stands."""

    item: Document
    parent: "DraftNode | None"
    siblings: list[Document]
    indexes: tuple[int, ...]

    @property
    def key(self) -> str:
        return str(self.item["key"])

    @property
    def is_new(self) -> bool:
        return NEW_ID.fullmatch(self.key) is not None

    @cached_property
    def repeats(self) -> tuple["DraftNode", ...]:
        """The repeats around it, outermost first."""
        if self.parent is None:
            return ()
        return (*self.parent.repeats, self.parent) if self.parent.is_a_repeat else self.parent.repeats

    @property
    def name(self) -> str:
        """Its path, such as `children.age`."""
        return ".".join(one.key for one in (*self.repeats, self))

    @property
    def depth(self) -> int:
        return len(self.indexes) - 1

    @property
    def item_type(self) -> type[Item]:
        return item_types().get(self.item.get("type", "text")) or item_types()["text"]

    @property
    def type_name(self) -> str:
        return name_of_type(self.item_type)

    @property
    def is_a_question(self) -> bool:
        return issubclass(self.item_type, Question)

    @property
    def is_a_group(self) -> bool:
        return issubclass(self.item_type, Group)

    @property
    def is_a_repeat(self) -> bool:
        return self.is_a_group and self.item.get("repeat") not in (None, False)

    @property
    def words(self) -> str:
        return str(self.item.get("question") or self.item.get("text") or "")

    @property
    def label(self) -> str:
        """Its short name, as the inbox will have it."""
        if self.item.get("label"):
            return str(self.item["label"])
        if self.is_new or "label" not in self.item_type.model_fields:
            return label_from(re.sub(r"[*#]", "", self.words)) or self.type_name
        return capfirst(camel_case_to_spaces(self.key).replace("_", " ").replace("-", " "))

    @property
    def title(self) -> str:
        """Its name in the outline."""
        if self.is_a_question:
            return shorten(fill(self.words, lambda _reference: "…"), 90) or _("Untitled question")
        return self.label

    @cached_property
    def loaded(self) -> Item | None:
        """The item without its logic, and with dots for words that are missing. None if it has a mistake."""
        fields = self.item_type.model_fields
        document = untranslated(
            {name: self.item[name] for name in self.item if name not in (*_LOGIC, "questions")}
        )
        document = {
            name: "…" for name in ("question", "text") if name in fields and fields[name].is_required()
        } | document
        if self.is_a_group:
            document["questions"] = [{"key": "any", "question": "…"}]
        try:
            return load_item(document)
        except ValidationError:
            return None

    def is_inside(self, other: "DraftNode") -> bool:
        return self.indexes[: len(other.indexes)] == other.indexes


class Draft:
    def __init__(self, document: Document) -> None:
        self.document = deepcopy(document)
        self.document.setdefault("questions", [])
        self.index()
        if self.document.get("format") != 2:
            self._to_format_2()

    def index(self) -> None:
        """Lists the nodes in order. Call it after any change to the tree."""
        self.nodes: list[DraftNode] = []
        self.by_name: dict[str, DraftNode] = {}
        self.cache: dict[Any, Any] = {}  # Of what is worked out from the nodes.
        self._list(self.document["questions"], None)

    def settle(self) -> None:
        """Lists the nodes after a change. One that has entered or left a repeat gives way to a namesake."""
        now = {id(item): name for item, name in _paths(self.document["questions"], "")}
        counts, keys = Counter(now.values()), {}
        for node in self.nodes:
            name = now.get(id(node.item), node.name)
            if name != node.name and counts[name] > 1:
                keys[node] = new_id()
                self.document.setdefault(DISPLACED, {})[keys[node]] = node.name
                if "label" in node.item_type.model_fields:
                    node.item["label"] = node.label
        self.rekey(keys, among=self.nodes if keys else [])

    def resolve(self, reference: Reference, seen_from: DraftNode) -> list[DraftNode]:
        """Returns the nodes that the reference's keys name: a repeat, and then a question in it, say."""
        keys = [step for step in reference.steps if isinstance(step, str)]
        scopes = ["", *(f"{repeat.name}." for repeat in seen_from.repeats)]
        scope = next((one for one in reversed(scopes) if one + keys[0] in self.by_name), "")
        names = (scope + ".".join(keys[:count]) for count in range(1, len(keys) + 1))
        return [self.by_name[name] for name in names if name in self.by_name]

    def references_in(self, node: DraftNode) -> Iterator[tuple[str, Reference]]:
        """Yields each answer that its logic or its words use, with the field that does."""
        for field, value in node.item.items():
            if field == "when" and isinstance(value, dict):
                yield field, Reference((str(value.get("key")),))
            elif field.partition("@")[0] not in ("questions", "pattern", "why", "label", "probe"):
                paths = _REFERENCE.findall(value if isinstance(value, str) else json.dumps(value))
                yield from ((field, Reference.to(path)) for path in paths if path)

    def needs(self, node: DraftNode) -> list[DraftNode]:
        found = (
            one for _field, reference in self.references_in(node) for one in self.resolve(reference, node)
        )
        return [one for one in dict.fromkeys(found) if one is not node]

    def dependents(self, node: DraftNode) -> list[DraftNode]:
        """Returns the items outside it that use it, or anything in it."""
        outside = (other for other in self.nodes if not other.is_inside(node))
        return [other for other in outside if any(one.is_inside(node) for one in self.needs(other))]

    def rekey(self, keys: dict[DraftNode, str], *, among: list[DraftNode]) -> None:
        """Gives nodes other keys, and has those `among` follow them."""
        changes = [(node, self._following(node, keys)) for node in among]
        for node, fields in changes:
            node.item.update(fields)
        for node, key in keys.items():
            node.item["key"] = key
        self.index()

    def _following(self, node: DraftNode, keys: dict[DraftNode, str]) -> Document:
        def follow(path: str) -> str:
            reference = Reference.to(path)
            renamed = {one.key: keys[one] for one in self.resolve(reference, node) if one in keys}
            return str(Reference(tuple(renamed.get(str(step), step) for step in reference.steps)))

        def in_text(text: str) -> str:
            return _REFERENCE.sub(lambda found: follow(found[1]) if found[1] else found[0], text)

        fields = {name: map_text(node.item[name], in_text) for name, _reference in self.references_in(node)}
        if isinstance(when := fields.get("when"), dict):
            when["key"] = follow(str(when.get("key")))[1:-1]
        return fields

    def _list(self, items: list[Document], parent: DraftNode | None) -> None:
        for index, item in enumerate(items):
            node = DraftNode(item, parent, items, (*(parent.indexes if parent else ()), index))
            # The same on each reading, since an old draft is not saved just for being looked at.
            spare = len(self.nodes)
            while not is_a_key(str(item.get("key", ""))) or node.name in self.by_name:
                item["key"], spare = f"new-{spare:08x}", spare + 1
            self.nodes.append(node)
            self.by_name[node.name] = node
            if node.is_a_group:
                self._list(item.setdefault("questions", []), node)

    def _to_format_2(self) -> None:
        """Doubles the braces that format 1 shows as they are."""
        self.document["format"] = 2
        if greeting := self.document.get("greeting"):
            self.document["greeting"] = escape_braces(greeting)
        for item in (node.item for node in self.nodes):
            if "question" in item:
                item["question"] = escape_braces(item["question"])
            for index, option in enumerate(map(as_option, item.get("options", ()))):
                if has_braces(label := option["label"]):
                    item["options"][index] = {"value": label, **option, "label": escape_braces(label)}


def _paths(items: list[Document], prefix: str) -> Iterator[tuple[Document, str]]:
    for item in items:
        yield item, (path := f"{prefix}{item.get('key')}")
        yield from _paths(
            item.get("questions", []), prefix if item.get("repeat") in (None, False) else f"{path}."
        )


def name_of_type(item_type: type[Item]) -> str:
    return str(item_type.verbose_name or capfirst(item_type.name.replace("_", " ")))


def as_option(option: Any) -> Document:
    return {"label": option} if isinstance(option, str) else {"label": "", **option}


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """Returns a copy of JSON with each of its strings changed."""
    if isinstance(value, dict):
        return {name: map_text(part, change) for name, part in value.items()}
    if isinstance(value, list):
        return [map_text(part, change) for part in value]
    return change(value) if isinstance(value, str) else value
