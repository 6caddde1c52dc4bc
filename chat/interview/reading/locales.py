"""The language in which text is read and values are shown, and what Babel knows of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TYPE_CHECKING

from django.utils.translation import get_language

if TYPE_CHECKING:
    from babel import Locale

_is_english = ContextVar("is_english", default=False)


def language() -> str:
    """Returns the code of the language that values are written in, such as "pt-br". Any English is "en"."""
    code = get_language() or "en"
    return "en" if _is_english.get() or code.startswith("en-") else code


@contextmanager
def english_values() -> Iterator[None]:
    """Reads and shows values as in English, for text that the person did not type.

    Messages about them stay in the active language.
    """
    token = _is_english.set(True)
    try:
        yield
    finally:
        _is_english.reset(token)


def locale() -> "Locale | None":
    """Returns Babel's locale. None for English, whose formats are fixed, and for an unknown language."""
    return _locale_of(language())


def number_marks() -> tuple[str, str]:
    """Returns the language's decimal mark, and the mark that groups its thousands."""
    if (found := locale()) is None:
        return ".", ","
    symbols = found.number_symbols["latn"]
    return symbols["decimal"], symbols["group"]


def writes_day_first() -> bool:
    found = locale()
    return found is not None and found.date_formats["short"].pattern.startswith("d")


def has_a_24_hour_clock() -> bool:
    found = locale()
    return found is not None and "H" in found.time_formats["short"].pattern


@lru_cache(256)
def _locale_of(code: str) -> "Locale | None":
    if code == "en":
        return None

    from babel import Locale, UnknownLocaleError

    for name in (code, code.partition("-")[0]):
        try:
            return Locale.parse(name, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    return None
