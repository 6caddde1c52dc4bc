"""The words of a FHIR item: its text, and the display items that belong to its control."""

from typing import Any

from chat.interview.definitions.importers.fhir.questionnaire import FhirItem
from chat.interview.definitions.importers.plain_words import (
    Words,
    as_markdown,
    changed,
    for_file,
    joined,
    one_line,
    title_and_help,
)
from chat.interview.expressions.piping import escape_braces

_ATTACHED = {"help", "flyover", "prompt", "unit", "lower", "upper", "legal"}


def is_attached(fhir_item: FhirItem) -> bool:
    """Returns whether it is a display item whose words go with those of its parent."""
    if (
        fhir_item.type != "display"
        or fhir_item.parent is None
        or fhir_item.parent.type == "display"
        or fhir_item.children
    ):
        return False
    if fhir_item.source.listed("enableWhen") or fhir_item.element.extensions(
        "enableWhenExpression", "hidden"
    ):
        return False
    return fhir_item.parent.is_question or bool(fhir_item.element.codes("itemControl") & _ATTACHED)


def title_of(fhir_item: FhirItem) -> Words:
    return joined([fhir_item.element.words("prefix"), fhir_item.words], " ")


def markdown_of(fhir_item: FhirItem) -> Words:
    words = changed(title_of(fhir_item), as_markdown)
    for rendering in fhir_item.element.inner("_text").extensions("rendering-markdown"):
        words |= changed(rendering.words("valueMarkdown"), escape_braces)
    return words


def words_of(fhir_item: FhirItem, kind: str) -> dict[str, Any]:
    """Returns the `question` and `help` of an item of that type, and any unit or labels for its ends."""
    fields = {"scale": {"lower": "min_label", "upper": "max_label"}, "number": {"unit": "unit"}}.get(kind, {})
    own, helps = {}, []
    for child in filter(is_attached, fhir_item.children):
        if controls := sorted(child.element.codes("itemControl") & fields.keys()):
            own[fields[controls[0]]] = for_file(changed(child.words, one_line), 200, fhir_item.source)
        else:
            helps.append(markdown_of(child))
    for hint in fhir_item.element.extensions("entryFormat", "supportLink"):
        helps.append(changed(hint.words(f"value{hint.value()[0]}"), as_markdown))
    title = title_of(fhir_item) or (
        {} if kind == "group" else {fhir_item.element.language: fhir_item.link_id}
    )
    return own | title_and_help("question", title, joined(helps, "\n\n"), fhir_item.source)
