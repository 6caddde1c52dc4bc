"""The journey file's `fhir` key: what an export needs to know of the Questionnaire that was imported."""

from functools import cached_property

from pydantic import Field

from chat.interview.question_types.base.fields import Line, Strict


class Coding(Strict):
    value: Line = ""  # That of its option, if it is not the code.
    system: Line = ""
    code: Line = ""
    display: Line = ""


class FhirItem(Strict):
    link_id: Line = Field(min_length=1)  # The `source_id` of its item in the journey.
    type: Line
    parent: Line = ""
    units: list[Coding] = []
    unit_key: Line = ""  # That of the question which asks for the unit. With none, it is the first.
    codings: list[Coding] = []

    @cached_property
    def coding_by_value(self) -> dict[str, Coding]:
        return {coding.value or coding.code: coding for coding in self.codings}


class FhirOrigin(Strict):
    questionnaire: Line = ""  # Its canonical URL, with any version after a bar.
    items: list[FhirItem] = []

    @cached_property
    def by_link_id(self) -> dict[str, FhirItem]:
        return {item.link_id: item for item in self.items}
