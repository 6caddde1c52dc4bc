"""An item's options, each with the coding that an export gives for it."""

from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.fhir.elements import Element
from chat.interview.definitions.importers.fhir.value_sets import Concept, ValueSets
from chat.interview.definitions.importers.plain_words import OptionLabels, Words, main_text
from chat.interview.definitions.importers.source import Source, clean, number_in, quoted
from chat.interview.languages import as_code
from chat.interview.reading.numerals import simplest
from chat.interview.reading.text import comparable

_SCORES = ("ordinalValue", "itemWeight", "valueset-ordinalValue", "iso21090-CO-value")


class Options:
    def __init__(self, source: Source, value_sets: ValueSets) -> None:
        self.listed: list[dict[str, Any]] = []
        self.codings: list[dict[str, str]] = []
        self.selected: list[Any] = []
        self.plain_type = ""  # That of the values, such as "integer", if they are not codings.
        self._source, self._value_sets, self._labels = source, value_sets, OptionLabels(source)
        self._values: set[str] = set()
        self._by_code: dict[str, dict[str, dict[str, Any]]] = {}  # And then by system.

    @property
    def has_scores(self) -> bool:
        return any("score" in option for option in self.listed)

    def add_answer_option(self, element: Element) -> None:
        kind, value = element.value()
        if kind == "Coding":
            option = self.add_coding(element.inner("valueCoding"), element)
        else:
            key = f"value{kind}"
            words = element.inner(key).words("display") if kind == "Reference" else element.words(key)
            code = element.inner(key).source.text("reference") if kind == "Reference" else main_text(words)
            is_whole = kind == "Integer" and isinstance(value, int) and number_in(value) is not None
            option = self._add("", code, words or {element.language: code}, [element], is_whole=is_whole)
            self.plain_type = kind.lower()
        if option and element.source.flag("initialSelected"):
            self.selected.append(option["value"])

    def add_coding(self, coding: Element, *holders: Element) -> dict[str, Any] | None:
        return self.add_concept(self._value_sets.concept(coding.source.text("system"), coding), *holders)

    def add_concept(self, concept: Concept, *holders: Element) -> dict[str, Any] | None:
        described = [concept.element, *filter(None, [concept.definition])]
        code, before = concept.element.source.text("code"), len(self.listed)
        display = next(filter(None, map(_display_of, described)), {})
        words = display or {concept.element.language: code}
        option = self._add(concept.system, code or main_text(display), words, [*holders, *described])
        if option and len(self.listed) > before:
            own = {"value": option["value"]} if option["value"] != code else {}
            self.codings.append(
                {**own, "system": concept.system, "code": code, "display": main_text(display)}
            )
        return option

    def find(self, value: Any) -> dict[str, Any] | None:
        """Returns the option for a coding, a reference or a plain value. A coding may lack its system."""
        parts = value if isinstance(value, dict) else {"code": value}
        names = (parts.get(name) for name in ("code", "reference", "display"))
        found = self._by_code.get(clean(str(next((name for name in names if name is not None), ""))), {})
        return found.get(str(parts.get("system"))) or next(iter(found.values()), None)

    def _add(
        self, system: str, code: str, words: Words, holders: list[Element], *, is_whole: bool = False
    ) -> dict[str, Any] | None:
        if not code:
            return None
        # Authors do give two options one code, and then only their words tell them apart.
        same = self._by_code.get(code, {}).get(system)
        if same and same["label"] in (words, main_text(words)):
            return same
        value = stem = " ".join(code.split())[:240].strip()
        while comparable(value) in self._values:
            stem = value = f"{stem}_{len(self.listed) + 1}"
        self._values.add(comparable(value))
        option = {**self._labels.take(words), "value": int(code) if is_whole and value == code else value}
        for given in [score for holder in holders for score in _scores_in(holder)][:1]:
            if (score := number_in(given)) is None:
                lost = _("The score of %(code)s is not a number, so it counts as 0.")
                self._source.lose(lost % {"code": quoted(code)})
            else:
                option["score"] = simplest(score)
        if any(holder.is_on("optionExclusive") for holder in holders):
            option["exclusive"] = True
        self.listed.append(option)
        self._by_code.setdefault(code, {}).setdefault(system, option)
        return option


def _scores_in(holder: Element) -> list[Any]:
    """Returns any scores in an extension, or in a property of a code system or of an expansion."""
    given = [extension.value()[1] for extension in holder.extensions(*_SCORES)]
    given += [one.value()[1] for one in holder.each("property") if one.source.text("code") in _SCORES]
    for one in holder.extensions("extension-ValueSet.expansion.contains.property"):
        given += [one.setting("value", "value[x]")] if one.setting("code") in _SCORES else []
    return given


def _display_of(concept: Element) -> Words:
    words = concept.words("display")
    for designation in concept.each("designation") if words else ():
        code, text = as_code(designation.source.text("language")), designation.source.text("value")
        if code and text and code.partition("-")[0] != concept.language.partition("-")[0]:
            words.setdefault(code, text)
    return words
