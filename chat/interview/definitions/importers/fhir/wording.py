"""The words of a FHIR item: its text, and the display items that belong to its control."""

from typing import Any

from chat.interview.definitions.importers.fhir.questionnaire import Entry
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


def is_attached(entry: Entry) -> bool:
    """Returns whether it is a display item whose words go with those of its parent."""
    if entry.type != "display" or entry.parent is None or entry.parent.type == "display" or entry.children:
        return False
    if entry.source.listed("enableWhen") or entry.element.extensions("enableWhenExpression", "hidden"):
        return False
    return entry.parent.is_question or bool(entry.element.codes("itemControl") & _ATTACHED)


def title_of(entry: Entry) -> Words:
    return joined([entry.element.words("prefix"), entry.words], " ")


def markdown_of(entry: Entry) -> Words:
    words = changed(title_of(entry), as_markdown)
    for rendering in entry.element.inner("_text").extensions("rendering-markdown"):
        words |= changed(rendering.words("valueMarkdown"), escape_braces)
    return words


def words_of(entry: Entry, kind: str) -> dict[str, Any]:
    """Returns the `question` and `help` of an item of that type, and any unit or labels for its ends."""
    fields = {"scale": {"lower": "min_label", "upper": "max_label"}, "number": {"unit": "unit"}}.get(kind, {})
    own, helps = {}, []
    for child in filter(is_attached, entry.children):
        if controls := sorted(child.element.codes("itemControl") & fields.keys()):
            own[fields[controls[0]]] = for_file(changed(child.words, one_line), 200, entry.source)
        else:
            helps.append(markdown_of(child))
    for hint in entry.element.extensions("entryFormat", "supportLink"):
        helps.append(changed(hint.words(f"value{hint.value()[0]}"), as_markdown))
    title = title_of(entry) or ({} if kind == "group" else {entry.element.language: entry.link_id})
    return own | title_and_help("question", title, joined(helps, "\n\n"), entry.source)
