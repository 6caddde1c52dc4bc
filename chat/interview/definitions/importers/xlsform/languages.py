"""Finds the code of each language that a form's headings name, such as "English (en)" or "Français"."""

import re
from collections.abc import Iterable
from functools import cache

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.xlsform.sheets import WORDED_COLUMNS, Record
from chat.interview.definitions.schema import MAX_LANGUAGES
from chat.interview.languages import as_code
from chat.interview.reading.text import fold

_NAMED_IN = ("en", "fr", "es", "pt", "de", "ar", "ru", "sw")
_OTHER_NAMES = {
    "ateso": "teo",
    "bahasa": "id",
    "bengali": "bn",
    "chichewa": "ny",
    "dari": "fa-af",
    "farsi": "fa",
    "mandarin": "zh",
}


class Languages:
    """A form's languages. `main` is empty if the form names none."""

    def __init__(self, survey: list[Record], choices: list[Record], default: str) -> None:
        names = [name for name in _named_in([*survey, *choices]) if not _is_unnamed(name)]
        if len(names) >= MAX_LANGUAGES:
            raise Refusal(_("A journey can have up to %(limit)d languages.") % {"limit": MAX_LANGUAGES})
        self.codes: dict[str, str] = {}
        self.unknown: list[str] = []
        for name in names:
            code = code_of(name)
            if not code or code in self.codes.values():  # ISO 639 leaves qaa to qtz for private use.
                first, second = divmod(len(self.unknown), 26)
                code = f"q{chr(ord('a') + first)}{chr(ord('a') + second)}"
                self.unknown.append(name)
            self.codes[name] = code
        self.main = self._main(survey, default)

    def words(self, record: Record, column: str) -> dict[str, str]:
        """Returns a column's words by code. If there are any, the main language has some, and is first."""
        cells = record.cells.get(column, {})
        named = {self.codes[name]: text for name, text in cells.items() if name in self.codes}
        unnamed = next((text for name, text in cells.items() if name not in self.codes), "")
        return {self.main: unnamed or record[column], **named} if cells else {}

    def _main(self, survey: list[Record], default: str) -> str:
        by_name = {fold(name.partition("(")[0]): code for name, code in self.codes.items()}
        if stated := by_name.get(fold(default.partition("(")[0])) or code_of(default):
            return stated
        labels = [name for record in survey for name in record.cells.get("label", {})]
        if self.codes and labels and _is_unnamed(max(dict.fromkeys(labels), key=labels.count)):
            # Unless a named column is in English: then the unnamed one is in something else.
            return "und" if "en" in self.codes.values() and self._has_both(survey) else "en"
        return next(iter(self.codes.values()), "")

    def _has_both(self, survey: list[Record]) -> bool:
        """Returns whether a row has an unnamed label, and another in English."""
        english = next(name for name, code in self.codes.items() if code == "en")
        labels = (record.cells.get("label", {}) for record in survey)
        return any(english in one and one.get("", one[english]) != one[english] for one in labels)


def code_of(name: str) -> str:
    """Returns the language's code, or nothing if it is not known."""
    if _is_unnamed(name):
        return ""
    words, _bracket, rest = name.partition("(")
    inside = rest.partition(")")[0]
    code = _shortest(as_code(inside)) or _code_by_name(words) or _code_by_name(inside)
    return code or (as_code(words) if _is_a_known_code(as_code(words)) else "") or _code_by_own_name(words)


def _shortest(code: str) -> str:
    """Returns the code that browsers send, such as `sw` for `swa`."""
    from babel.core import get_global

    return as_code(get_global("language_aliases").get(code, code)) if len(code) == 3 else code


def _is_unnamed(name: str) -> bool:
    return name.lower() in ("", "default")


def _named_in(records: Iterable[Record]) -> dict[str, None]:
    return {name: None for one in records for column in WORDED_COLUMNS for name in one.cells.get(column, {})}


def _is_a_known_code(code: str) -> bool:
    return code.partition("-")[0] in _codes_by_name("en").values()


def _code_by_name(name: str) -> str:
    folded = fold(name).strip()
    codes = (_codes_by_name(language).get(folded) for language in _NAMED_IN if folded)
    return _OTHER_NAMES.get(folded) or next(filter(None, codes), "")


def _code_by_own_name(name: str) -> str:
    return _own_names().get(fold(name).strip(), "")


@cache
def _codes_by_name(language: str) -> dict[str, str]:
    from babel import Locale

    return {fold(name): as_code(code) for code, name in Locale(language).languages.items()}


@cache
def _own_names() -> dict[str, str]:
    """Returns codes by each language's name for itself. This loads many locales, so it is tried last."""
    from babel import Locale, localedata

    codes = sorted(code for code in localedata.locale_identifiers() if re.fullmatch("[a-z]{2}", code))
    return {fold(name): code for code in codes if (name := Locale(code).languages.get(code))}
