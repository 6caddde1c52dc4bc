"""Reads a field's choices, and gives each a value that no other has."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat.interview.definitions.importers.keys import is_readable, shorten
from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.importers.typeform import markup
from chat.interview.reading.text import comparable, fold

LONGEST_LABEL = 200
_LONGEST_VALUE = 255


class Choice(NamedTuple):
    names: tuple[str, ...]  # Its ref and its id, by which a rule may name it.
    label: str  # As it is written, with any markup.
    value: str
    fallback_value: str  # From its label alone.


class Distinct:
    """Tells apart texts that are the same in all but letter case, by numbering the later ones."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def __call__(self, text: str) -> str:
        distinct = text
        while self._seen[comparable(distinct)]:
            self._seen[comparable(text)] += 1
            distinct = f"{shorten(text, LONGEST_LABEL - 10)} ({self._seen[comparable(text)]})"
        self._seen[comparable(distinct)] += 1
        return distinct


class ChoiceIndex:
    """Finds choices as rules name them."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self.by_name = {name: choice for choice in reversed(choices) for name in choice.names}
        self.by_label: dict[str, list[Choice]] = defaultdict(list)
        for choice in choices:
            for label in {comparable(choice.label), comparable(markup.plain(choice.label[:1000]))}:
                self.by_label[label].append(choice)


def read_choices(properties: Source) -> list[Choice]:
    sources, values, fallbacks = properties.each("choices"), Distinct(), Distinct()
    choices = []
    for number, source in enumerate(sources, 1):
        ref, label = " ".join(source.text("ref").split()), source.text("label")
        if not markup.plain(label[:1000]):
            label = _("Choice %(number)d") % {"number": number}
            source.lose(_("A choice with no words is shown by its number."))
        words = shorten(markup.plain(label[:1000]), _LONGEST_VALUE)
        names = tuple(filter(None, [source.text("ref"), source.text("id")]))
        choices.append(Choice(names, label, values(ref if is_readable(ref) else words), fallbacks(words)))
        source.lose_unread({"attachment"})
    if count := sum(bool(source.value("attachment")) for source in sources):
        lost = ngettext(
            "The image of %(count)d choice is not shown.",
            "The images of %(count)d choices are not shown.",
            count,
        )
        properties.lose(lost % {"count": count})
    if properties.flag("alphabetical_order"):
        choices.sort(key=lambda choice: fold(choice.fallback_value))
    return choices
