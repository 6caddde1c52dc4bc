"""Reads FHIR's elements: their extensions, their `value[x]`, and their words in each language."""

import re
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.plain_words import Words
from chat.interview.definitions.importers.source import Source, quoted
from chat.interview.languages import as_code

# These change only how a form looks or is filed, or what a FHIR server does with its responses.
_IGNORED = re.compile(
    r"rendering-.*|.*[eE]xtract.*|.*StructureMap|.*versionAlgorithm.*|.*disabledDisplay|artifact-.*"
    r"|structuredefinition-.*|assemble.*|.*[tT]erminology-?[sS]erver|variable|launchContext|sourceQueries"
    r"|itemPopulationContext|itemContext|observationLinkPeriod|choiceOrientation|choiceColumn|columnCount"
    r"|collapsible|width|keyboard|entryMode|displayCategory|optionalDisplay|shortText|openLabel|fhirType"
    r"|performerType|isSubject|usageMode|designNote|cqf-library|maxSize|externallydefined|allowedResource"
    r"|reference(Resource|Profile|Filter)|itemControl|sliderStepValue|m(in|ax)Occurs|baseType|category"
)


class Element:
    """One object of the file. `language` is that of the Questionnaire's own words."""

    def __init__(self, source: Source, language: str) -> None:
        self.source, self.language = source, language
        self._read: set[str] = set()

    def inner(self, key: str) -> "Element":
        return Element(self.source.inner(key), self.language)

    def each(self, key: str) -> list["Element"]:
        return [Element(source, self.language) for source in self.source.each(key)]

    @cached_property
    def _extensions(self) -> dict[str, list["Element"]]:
        """Names them by the end of their URLs, since versions of SDC give one extension several."""
        found: dict[str, list[Element]] = {}
        for extension in self.each("extension") + self.each("modifierExtension"):
            name = extension.source.text("url").rpartition("/")[2]
            found.setdefault(name.removeprefix("sdc-").removeprefix("questionnaire-"), []).append(extension)
        return found

    def extensions(self, *names: str) -> list["Element"]:
        self._read.update(names)
        return [extension for name in names for extension in self._extensions.get(name, ())]

    def setting(self, *names: str) -> Any:
        """Returns the value of the first extension with one of these names."""
        return next((extension.value()[1] for extension in self.extensions(*names)), None)

    def is_on(self, name: str) -> bool:
        return str(self.setting(name)).lower() == "true"

    def codes(self, name: str) -> set[str]:
        concepts = [extension.inner("valueCodeableConcept") for extension in self.extensions(name)]
        return {coding.source.text("code") for concept in concepts for coding in concept.each("coding")}

    def value(self, prefix: str = "value") -> tuple[str, Any]:
        """Returns the type and the value of a `value[x]`, such as "Integer" and 3."""
        for key, value in self.source.data.items():
            if key.startswith(prefix) and value is not None:
                return key.removeprefix(prefix), value
        return "", None

    def words(self, key: str) -> Words:
        """Returns a string with its translations, or nothing if it is blank."""
        if not (text := self.source.text(key)):
            return {}
        words = {self.language: text}
        for translation in self.inner(f"_{key}").extensions("translation"):
            code = as_code(str(translation.setting("lang") or ""))
            for content in translation.extensions("content"):
                if code and (translated := content.source.text(f"value{content.value()[0]}")):
                    words.setdefault(code, translated)
        return words

    def lose_unread_extensions(self) -> None:
        for name in self._extensions:
            if name == "initialExpression":
                self.source.lose(_("It is not filled in beforehand from a patient’s record."))
            elif name not in self._read and not _IGNORED.fullmatch(name):
                lost = _("The extension %(name)s has no counterpart in Journey.")
                self.source.lose(lost % {"name": quoted(name)})
