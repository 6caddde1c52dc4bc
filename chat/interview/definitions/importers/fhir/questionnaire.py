"""A Questionnaire's tree of items, each with its key and its options."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.counts import refuse_if_too_many
from chat.interview.definitions.importers.fhir.elements import Element
from chat.interview.definitions.importers.fhir.options import Options
from chat.interview.definitions.importers.fhir.value_sets import ValueSets
from chat.interview.definitions.importers.keys import Keys, is_readable
from chat.interview.definitions.importers.plain_words import Words, main_text
from chat.interview.definitions.importers.source import Source, clean, quoted
from chat.interview.expressions.syntax import Reference

_TAG = re.compile(r"<[^<>]*>")


@dataclass(eq=False)
class FhirItem:
    """One item of the Questionnaire."""

    element: Element
    parent: "FhirItem | None"
    link_id: str
    options: Options
    children: list["FhirItem"] = field(default_factory=list)
    key: str = ""
    repeat_key: str = ""  # That of the group that repeats it, if it is repeated.
    units: list[dict[str, str]] = field(default_factory=list)
    unit_key: str = ""  # That of the question which asks for its unit, if it has no fixed one.
    is_partial: bool = False  # Whether its options are outside the file.

    @property
    def source(self) -> Source:
        return self.element.source

    @cached_property
    def type(self) -> str:
        return self.source.text("type").lower() or ("group" if self.source.listed("item") else "string")

    @property
    def is_question(self) -> bool:
        return self.type not in ("group", "display")

    @cached_property
    def repeats(self) -> bool:
        if self.element.extensions("calculatedExpression"):
            return False
        return self.source.flag("repeats") or self.element.is_on("answerRepeats")

    @property
    def unit(self) -> dict[str, str] | None:
        return self.units[0] if self.units and not self.unit_key else None

    @property
    def is_multi(self) -> bool:
        return self.repeats and bool(self.options.listed)

    @cached_property
    def words(self) -> Words:
        """Its text, or else that of its XHTML, or the name of its first code."""
        markup = self.element.inner("_text").setting("rendering-xhtml", "rendering-markdown")
        stripped = clean(unescape(_TAG.sub(" ", str(markup or ""))))
        codes = (code.words("display") for code in self.element.each("code"))
        rendered = {self.element.language: stripped} if stripped else {}
        return self.element.words("text") or rendered or next(filter(None, codes), {})

    @property
    def lineage(self) -> list["FhirItem"]:
        """The items that it is within, from the outermost, and then itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    def descendants(self) -> Iterator["FhirItem"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def seen_from(self, other: "FhirItem | None") -> Reference:
        """Returns how an expression on the other item names this one, from outside any repeats."""
        shared = other.lineage if other else []
        repeats = [
            fhir_item.repeat_key
            for fhir_item in self.lineage
            if fhir_item.repeat_key and fhir_item not in shared
        ]
        return Reference((*repeats, self.key))

    @property
    def origin(self) -> dict[str, Any]:
        """Its line in the journey's `fhir` key."""
        is_plain = self.options.plain_type and not self.options.codings
        return {
            "link_id": self.link_id,
            "type": self.options.plain_type if is_plain else self.type,
            "parent": self.parent.link_id if self.parent else "",
            "units": self.units,
            "unit_key": self.unit_key,
            "codings": self.options.codings,
        }


class Questionnaire:
    def __init__(self, root: Element, resources: list[Element]) -> None:
        _refuse_if_too_large(root.source)
        self.root, self.keys = root, Keys()
        self.fhir_items: list[FhirItem] = []
        self.by_link_id: dict[str, FhirItem] = {}
        self._value_sets = ValueSets(root, resources)
        self.top = self._read(root, None)
        self._list_options()
        self._give_keys()

    def _read(self, holder: Element, parent: FhirItem | None) -> list[FhirItem]:
        fhir_items = []
        for item in holder.source.each("item"):
            given = " ".join(item.text("linkId").split())
            source = item.named(item.data, f"{quoted(item.text('text'))} ({quoted(given)[1:-1]})")
            link_id = given[:240].strip()
            while not link_id or link_id in self.by_link_id:
                link_id += f"#{len(self.fhir_items) + 1}"
            options = Options(source, self._value_sets)
            fhir_item = self.by_link_id[link_id] = FhirItem(
                Element(source, holder.language), parent, link_id, options
            )
            if link_id != given and fhir_item.type != "display":
                lost = _("Its linkId is missing, too long or repeated, so it is exported as %(name)s.")
                source.lose(lost % {"name": quoted(link_id)})
            self.fhir_items.append(fhir_item)
            fhir_items.append(fhir_item)
            fhir_item.children = self._read(fhir_item.element, fhir_item)
        return fhir_items

    def _list_options(self) -> None:
        count = 0
        for fhir_item in filter(lambda fhir_item: fhir_item.is_question, self.fhir_items):
            address, listed = fhir_item.source.text("answerValueSet"), fhir_item.element.each("answerOption")
            concepts = self._value_sets.concepts(address) if address else []
            count += len(concepts) + len(listed)
            refuse_if_too_many(options=count)
            for option in listed:
                fhir_item.options.add_answer_option(option)
                if option.extensions("itemAnswerMedia"):
                    fhir_item.source.lose(_("The images of its options are left out."))
            for concept in concepts:
                fhir_item.options.add_concept(concept)
            is_coded = bool(address) or fhir_item.type in ("choice", "open-choice", "coding")
            fhir_item.is_partial = is_coded and not fhir_item.options.listed
        # Words could never meet a test for a code, so the codes that conditions name become options.
        for test in (test for fhir_item in self.fhir_items for test in fhir_item.element.each("enableWhen")):
            subject = self.by_link_id.get(test.source.text("question"))
            if subject and subject.is_partial and not subject.options.find(test.value("answer")[1]):
                subject.options.add_coding(test.inner("answerCoding"))

    def _give_keys(self) -> None:
        for fhir_item in self.fhir_items:
            fhir_item.key = self.keys.claim(fhir_item.link_id) if is_readable(fhir_item.link_id) else ""
        for fhir_item in self.fhir_items:
            fallback = "question" if fhir_item.is_question else fhir_item.type
            fhir_item.key = fhir_item.key or self.keys.make(main_text(fhir_item.words), fallback)
            if fhir_item.repeats and fhir_item.type == "group":
                fhir_item.repeat_key = fhir_item.key
            elif fhir_item.repeats and fhir_item.is_question and not fhir_item.is_multi:
                fhir_item.repeat_key = self.keys.claim(f"{fhir_item.key}_list") or self.keys.numbered("list")


def _refuse_if_too_large(root: Source) -> None:
    items, questions, waiting = 0, 0, [root.data]
    while waiting:
        listed = waiting.pop().get("item")
        inner = [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []
        items += len(inner)
        questions += sum(item.get("type") not in ("group", "display") for item in inner)
        waiting += inner
    refuse_if_too_many(items=items, questions=questions)
