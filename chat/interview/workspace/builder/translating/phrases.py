"""A draft's words, each with its translations."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import label_from
from chat.interview.definitions.schema import JourneySpec
from chat.interview.definitions.translations import holder_of, objects_in, worded_fields
from chat.interview.expressions.piping import fill
from chat.interview.text import digest
from chat.interview.workspace.builder.controls.containers import captions_of
from chat.interview.workspace.builder.draft import Document, Draft, DraftNode, as_option
from chat.interview.workspace.builder.translating.doubts import Doubts, name_for


@dataclass
class Phrase:
    node: DraftNode | None  # None for the journey's own words.
    owner: Document  # The item, or the whole document.
    path: str  # Inside the owner, such as `options.2.label`.
    holder: Document  # What has the field, or a copy of an option that is written as just its label.

    @property
    def field(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def words(self) -> str:
        return str(self.holder[self.field])

    @property
    def id(self) -> str:
        """Its name in a form, which stays when a colleague moves it or rewords it."""
        is_an_option = self.path.startswith(("options.", "rows."))
        steps = (
            [self.path.partition(".")[0], _identity(self.holder), self.field] if is_an_option else [self.path]
        )
        return digest(repr([self.node and self.node.name, *steps]))[:16]

    @property
    def caption(self) -> str:
        found = captions_of(self.node.item_type if self.node else JourneySpec).get(
            self.path.partition(".")[0]
        )
        return str(found.label) if found else _("Words")

    def translation(self, language: str) -> str:
        return str(self.holder.get(f"{self.field}@{language}", ""))

    def translate(self, language: str, text: str) -> None:
        self.holder = holder_of(self.owner, self.path)[0]
        self.holder[f"{self.field}@{language}"] = text
        if not text:
            del self.holder[f"{self.field}@{language}"]

    def name_in_doubts(self, language: str) -> str:
        return name_for(language, self.translation(language), self.words)

    def flag(self, language: str, doubts: Doubts) -> str:
        """Returns "missing", "drafted", "outdated" or nothing."""
        if not self.translation(language):
            return "missing"
        written_for = doubts.get(self.name_in_doubts(language), self.words)
        return "drafted" if written_for is None else "" if written_for == self.words else "outdated"


def phrases_of(draft: Draft) -> list[Phrase]:
    """Returns the words that a respondent can see, in order."""
    fields, found = worded_fields(), list[Phrase]()
    for node in [None, *draft.nodes]:
        owner = node.item if node else draft.document
        for holder, path in objects_in(_own_part(owner)):
            phrases = (
                Phrase(node, owner, path + field, holder) for field in _in_order(holder) if field in fields
            )
            found += filter(_is_worth_translating, phrases)
    return found


def keep_translations(old: Any, new: Any) -> None:
    """Copies a field's translations to its new value, which a form has made without them."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if "@" in key:
                new[key] = old[key]
            else:
                keep_translations(old[key], new.get(key))
    elif isinstance(old, list) and isinstance(new, list):
        rows = {_identity(row): row for row in old if isinstance(row, dict)}
        new_rows = [row for row in new if isinstance(row, dict)]
        staying = set(map(_identity, new_rows))
        # A row that only its words identify may have been reworded.
        left = iter([row for name, row in rows.items() if name not in staying])
        for row in new_rows:
            keep_translations(rows.get(_identity(row)) or (None if "value" in row else next(left, None)), row)


def _identity(row: Document) -> str:
    return str(row.get("value", row.get("label") or row.get("title") or row.get("question")))


def _own_part(owner: Document) -> Document:
    lists = {
        name: list(map(as_option, owner[name]))
        for name in ("options", "rows")
        if isinstance(owner.get(name), list)
    }
    probe = owner.get("probe")
    written = probe.get("ask", ()) if isinstance(probe, dict) else ()
    follow_ups = [{"question": one} if isinstance(one, str) else one for one in written]
    return {**owner, **lists, "probe": {"ask": follow_ups}, "questions": None}


def _in_order(holder: Document) -> Iterator[str]:
    """Yields its fields with the main one first, since the database keeps no order."""
    leading = [name for name in ("title", "question", "text", "label") if name in holder]
    return iter(dict.fromkeys([*leading, *holder]))


def _is_worth_translating(phrase: Phrase) -> bool:
    words, node = phrase.holder[phrase.field], phrase.node
    if any(key.startswith(f"{phrase.field}@") for key in phrase.holder):
        return bool(words)
    if node and phrase.path == "label":
        # A short name that follows its question follows the translation too.
        is_seen = node.is_a_question or node.is_a_group or node.item_type.name == "section"
        return is_seen and words != label_from(node.words)
    is_text = isinstance(words, str) and phrase.field != "redirect"
    return is_text and any(letter.isalpha() for letter in fill(words, lambda _reference: ""))
