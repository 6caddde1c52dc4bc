"""Languages by their codes, such as "es" and "pt-br": their names, and choosing among them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from django.conf import settings
from django.utils.text import capfirst
from django.utils.translation.trans_real import parse_accept_lang_header

LANGUAGE_CODE = r"[a-z]{2,3}(?:-[a-z0-9]{2,8}){0,2}"


def as_code(text: str) -> str:
    """Returns the text as a code is stored, or nothing if it is no code."""
    code = text.strip().lower().replace("_", "-")
    return code if re.fullmatch(LANGUAGE_CODE, code) else ""


@lru_cache(512)
def name_of_language(code: str, in_language: str = "") -> str:
    """Returns its name in another language, or by default in itself."""
    from babel import Locale, UnknownLocaleError

    try:
        return str(
            capfirst(Locale.parse(code, sep="-").get_display_name(in_language.replace("-", "_") or None))
            or code
        )
    except (UnknownLocaleError, ValueError):
        return code


def is_right_to_left(code: str) -> bool:
    return code.partition("-")[0] in settings.LANGUAGES_BIDI


def best_language(offered: Sequence[str], wanted: Iterable[str]) -> str:
    """Returns the first that is wanted and offered, whatever its region, or else the first offered."""
    for code in filter(None, map(as_code, wanted)):
        alike = [one for one in offered if one.partition("-")[0] == code.partition("-")[0]]
        if alike:
            return code if code in alike else alike[0]
    return offered[0] if offered else ""


def accepted_languages(header: str) -> list[str]:
    """Returns the codes in an Accept-Language header, the most wanted first."""
    return [code for code, weight in parse_accept_lang_header(header) if weight]
