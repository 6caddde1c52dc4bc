"""Lists the concepts of a value set that is in the file, or is one of FHIR's own short ones."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from chat.interview.definitions.importers.fhir.elements import Element
from chat.interview.definitions.importers.source import Source

_HL7 = "http://terminology.hl7.org/CodeSystem"
_YES_NO = [(f"{_HL7}/v2-0136", "Y", "Yes"), (f"{_HL7}/v2-0136", "N", "No")]


def _named_by_code(system: str, codes: str) -> list[tuple[str, str, str]]:
    return [(system, code, code.capitalize()) for code in codes.split()]


_STANDARD = {
    "http://terminology.hl7.org/ValueSet/v2-0136": _YES_NO,
    "http://hl7.org/fhir/ValueSet/yesnodontknow": [
        *_YES_NO,
        (f"{_HL7}/data-absent-reason", "asked-unknown", "Asked But Unknown"),
    ],
    "http://hl7.org/fhir/ValueSet/administrative-gender": _named_by_code(
        "http://hl7.org/fhir/administrative-gender", "male female other unknown"
    ),
    "http://hl7.org/fhir/ValueSet/condition-clinical": _named_by_code(
        f"{_HL7}/condition-clinical", "active recurrence relapse inactive remission resolved"
    ),
}


class Concept(NamedTuple):
    system: str
    element: Element  # With `code`, `display` and any extensions.
    definition: Element | None = None  # The same code in a code system of the file.


class ValueSets:
    def __init__(self, root: Element, resources: list[Element]) -> None:
        self._root = root
        self._resources: dict[tuple[str, str], Element] = {}
        self._systems: dict[str, dict[str, Element]] = {}
        self._listed: dict[str, list[Concept]] = {}
        for resource in root.each("contained") + resources:
            kind, name = resource.source.text("resourceType"), resource.source.text("id")
            for address in (resource.source.text("url"), f"#{name}", f"{kind}/{name}"):
                self._resources.setdefault((kind, address), resource)

    def concepts(self, address: str) -> list[Concept]:
        """Returns all of its concepts, or none if any are outside the file."""
        address = address.partition("|")[0]
        if address not in self._listed:
            self._listed[address] = self._list(address)
        return self._listed[address]

    def defined(self, system: str) -> dict[str, Element]:
        """Returns the concepts of a code system in the file, by code."""
        if system not in self._systems:
            resource = self._resources.get(("CodeSystem", system)) if system else None
            concepts = _nested(resource, "concept") if resource else ()
            self._systems[system] = {concept.source.text("code"): concept for concept in concepts}
        return self._systems[system]

    def concept(self, system: str, element: Element) -> Concept:
        return Concept(system, element, self.defined(system).get(element.source.text("code")))

    def _list(self, address: str) -> list[Concept]:
        value_set = self._resources.get(("ValueSet", address))
        if value_set is None:
            return [self._standard(*concept) for concept in _STANDARD.get(address, ())]
        expanded = [
            self.concept(one.source.text("system"), one)
            for one in _nested(value_set.inner("expansion"), "contains")
            if not one.source.flag("abstract")
        ]
        return expanded or self._composed(value_set.inner("compose"))

    def _composed(self, compose: Element) -> list[Concept]:
        chosen: dict[tuple[str, str], Concept] = {}
        whole_systems = set()
        for kind in ("include", "exclude"):
            for part in compose.each(kind):
                system, listed = part.source.text("system"), part.each("concept")
                if not listed and (kind, system) in whole_systems:
                    continue
                if not listed:
                    whole_systems.add((kind, system))
                    listed = list(self.defined(system).values())
                if not listed or part.source.value("filter") or part.source.value("valueSet"):
                    return []
                for one in listed:
                    if kind == "include":
                        chosen[system, one.source.text("code")] = self.concept(system, one)
                    else:
                        chosen.pop((system, one.source.text("code")), None)
        return list(chosen.values())

    def _standard(self, system: str, code: str, display: str) -> Concept:
        data: dict[str, Any] = {"code": code, "display": display}
        return Concept(system, Element(Source(data, "", {}), self._root.language))


def _nested(parent: Element, key: str) -> Iterator[Element]:
    for element in parent.each(key):
        yield element
        yield from _nested(element, key)
