"""What an item can use in its logic and words, by the names that an operator knows."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from chat.interview.definitions.importers.keys import is_a_key
from chat.interview.expressions.checking import Checker
from chat.interview.expressions.syntax import ExpressionError, Literal, Reference, parse, write
from chat.interview.expressions.values import NUMBER, TEXT, Kind, Type
from chat.interview.question_types.computed import Computed
from chat.interview.workspace.builder.draft import NEW_ID, Draft, DraftNode

_IN_BRACES = re.compile(r"\{\{[^{}]*\}\}|\{([^{}]+)\}")
_ONE_WORD = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True)
class Name:
    path: str
    label: str
    type: Type
    indexes: tuple[int, ...]  # Where it stands. A hidden value comes before everything.


class Names:
    """The names in one scope: the whole journey, or inside these repeats. With None, only hidden values."""

    def __init__(self, draft: Draft, repeats: tuple[DraftNode, ...] | None) -> None:
        self._repeats, self._counts = repeats or (), Counter[str]()
        self.by_path: dict[str, Name] = {}
        for key in filter(is_a_key, draft.document.get("hidden", ())):
            self._add(key, key, TEXT, ())
        for other in draft.nodes if repeats is not None else ():
            self._add_node(other)

    def show(self, text: str) -> str:
        """Returns the text with names in its braces, and labels for the values of options that are new."""
        text = _IN_BRACES.sub(
            lambda found: f"{{{self.by_path[found[1]].label}}}" if found[1] in self.by_path else found[0],
            text,
        )
        return re.sub(
            f"'({NEW_ID.pattern})'", lambda found: write(Literal(self._options.get(found[1], found[1]))), text
        )

    def read(self, text: str) -> str:
        """Returns the text with keys in its braces. A key that is there already stays."""

        def path(found: re.Match[str]) -> str:
            name = self._by_label.get(" ".join((found[1] or "").split()).casefold())
            return f"{{{name.path}}}" if name else found[0]

        return _IN_BRACES.sub(path, text)

    def label_of(self, reference: Reference) -> str:
        name = self.by_path.get(str(reference)[1:-1])
        return name.label if name else "…"

    @cached_property
    def _by_label(self) -> dict[str, Name]:
        return {name.label.casefold(): name for name in self.by_path.values()}

    @cached_property
    def _options(self) -> dict[str, str]:
        return {
            value: label
            for name in self.by_path.values()
            for value, label in (name.type.options or {}).items()
        }

    def _add_node(self, other: DraftNode) -> None:
        # From outside a repeat, one of its questions is a list, and is named after the repeat.
        outside = [repeat for repeat in other.repeats if repeat not in self._repeats]
        found = self._type_of(other)
        if found.kind is Kind.NOTHING or other in self._repeats:
            return
        found = replace(found, is_list=True) if outside else found
        path = ".".join(one.key for one in [*outside, other])
        label = " › ".join(one.label for one in [*outside, other])
        label = self._add(path, label, found, other.indexes)
        rows = {row.id: row.label for row in getattr(other.loaded, "rows", ())}
        for part, part_type in found.parts.items():
            if _ONE_WORD.fullmatch(part):
                part_type = replace(part_type, is_list=part_type.is_list or found.is_list)
                self._add(f"{path}.{part}", f"{label} › {rows.get(part, part)}", part_type, other.indexes)

    def _add(self, path: str, label: str, found: Type, indexes: tuple[int, ...]) -> str:
        label = " ".join(re.sub("[{}]", "", label).split())
        self._counts[label.casefold()] += 1
        if (count := self._counts[label.casefold()]) > 1:
            label = f"{label} ({count})"
        self.by_path[path] = Name(path, label, found, indexes)
        return label

    def _type_of(self, other: DraftNode) -> Type:
        if other.is_a_repeat:
            return Type(Kind.RECORD, is_list=True)
        if issubclass(other.item_type, Computed):
            with suppress(ExpressionError, KeyError):
                checker = Checker(lambda reference: self.by_path[str(reference)[1:-1]].type)
                return checker.type_of(parse(other.item["value"]))
            return NUMBER
        if other.loaded is None:
            return TEXT if other.is_a_question else Type(Kind.NOTHING)
        return other.loaded.value_type
