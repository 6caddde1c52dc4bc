"""Carries a field's words over in each language, with `${name}` as a pipe."""

import re

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.xlsform.form import Field
from chat.interview.definitions.importers.xlsform.logic import Logic, is_calculated
from chat.interview.definitions.importers.xlsform.markup import NAME_IN_WORDS, as_markdown, as_plain
from chat.interview.definitions.importers.xlsform.sheets import Record
from chat.interview.expressions.piping import escape_braces
from chat.interview.expressions.syntax import ExpressionError, Reference

Words = dict[str, str]  # By language, with the main one first.

LONGEST_PROSE = 10_000


class Wording:
    """Reads words from a field's row, or from that of one of its choices."""

    def __init__(self, logic: Logic) -> None:
        self.logic, self.languages = logic, logic.form.languages

    def plain(self, field: Field, column: str, record: Record | None = None) -> Words:
        words = self.languages.words(record or field.record, column)
        return self._piped(field, {code: as_plain(text) for code, text in words.items()})

    def markdown(self, field: Field, *columns: str) -> Words:
        """Returns the columns' words as paragraphs."""
        parts = [self.languages.words(field.record, column) for column in columns]
        texts = {code: as_markdown(text) for code, text in self.joined(parts, "\n\n").items()}
        return self._piped(field, texts)

    def joined(self, parts: list[Words], separator: str) -> Words:
        """Returns the parts as one. A part that lacks a language is in the main one."""
        parts = [part for part in parts if part]
        codes = dict.fromkeys(code for part in parts for code in part)
        return {
            code: separator.join(part.get(code) or part[self.languages.main] for part in parts)
            for code in codes
        }

    def same(self, text: str) -> Words:
        return {self.languages.main: text}

    def for_file(self, field: Field, words: Words, limit: int) -> str | Words:
        """Returns the words as a journey file has them, cut to the limit."""
        if any(len(text) > limit for text in words.values()):
            field.lose(_("Some of its words are cut at %(limit)s characters.") % {"limit": f"{limit:,}"})
        cut = cut_to(words, limit)
        return cut if len(cut) > 1 else next(iter(cut.values()), "")

    def _piped(self, field: Field, words: Words) -> Words:
        piped = {code: self._with_pipes(field, text) for code, text in words.items() if text}
        return {self.languages.main: next(iter(piped.values())), **piped} if piped else {}

    def _with_pipes(self, field: Field, text: str) -> str:
        if re.search(r"\binstance\(['\"]", text):
            field.lose(_("Its words look up other data, with instance(), and show that formula."))
        pieces = NAME_IN_WORDS.split(text)
        return "".join(
            self._pipe(field, piece) if index % 2 else escape_braces(piece)
            for index, piece in enumerate(pieces)
        )

    def _pipe(self, field: Field, name: str) -> str:
        target = self.logic.form.find(name, field)
        if target and target.record.number >= field.record.number and not is_calculated(target):
            field.lose(_("Its words cannot show “%(name)s”, which is not answered by then.") % {"name": name})
            return "…"
        try:
            if isinstance(node := self.logic.named(name, field).node, Reference):
                return str(node)
        except ExpressionError:
            pass
        field.lose(_("Its words cannot show “%(name)s”, which has no value here.") % {"name": name})
        return "…"


def cut_to(words: Words, limit: int) -> Words:
    return {code: shorten(text, limit) for code, text in words.items()}
