"""Languages by their codes, such as "es" and "pt-br": their names, and choosing among them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest
from django.utils import translation
from django.utils.text import capfirst
from django.utils.translation import gettext as _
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


def language_menu(*also: str) -> list[tuple[str, str]]:
    """Returns the codes to choose from, with their names in English."""
    from babel import Locale, localedata

    names = Locale("en").languages
    codes = [code for code in localedata.locale_identifiers() if code in names]
    menu = {as_code(code): str(names[code]) for code in codes} | {
        code: name_of_language(code, "en") for code in also if code
    }
    return sorted(menu.items(), key=lambda pair: pair[1])


def has_a_catalogue(code: str) -> bool:
    """Returns whether the buttons and messages come in that language."""
    with translation.override(code):
        return code.partition("-")[0] == "en" or _("Confirm answers") != "Confirm answers"


def is_right_to_left(code: str) -> bool:
    return code.partition("-")[0] in settings.LANGUAGES_BIDI


def best_language(offered: Sequence[str], wanted: Iterable[str]) -> str:
    """Returns the first that is wanted and offered, whatever its region, or else the first offered."""
    for code in filter(None, map(as_code, wanted)):
        alike = [one for one in offered if one.partition("-")[0] == code.partition("-")[0]]
        if len(alike) == 1:
            return alike[0]
        if alike:
            return max(alike, key=lambda one: (one == code, _script(one) == _script(code), "-" not in one))
    return offered[0] if offered else ""


def active_language() -> str:
    return translation.get_language() or settings.LANGUAGE_CODE


def in_best_language(offered: Sequence[str], *wanted: str) -> translation.override:
    """Activates the best of those offered, or with none keeps the active one, which is the default wish."""
    active = active_language()
    return translation.override(best_language(offered, wanted or [active]) or active)


def languages_wanted(request: HttpRequest) -> list[str]:
    """Returns the link's language, and then the browser's, the most wanted first."""
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    return [request.GET.get("lang", ""), *(code for code, weight in accepted if weight)]


def _script(code: str) -> str:
    """Returns the script that the code names or implies, such as "hant" for "zh-tw"."""
    from babel.core import get_global

    language, *rest = code.split("-")
    likely = get_global("likely_subtags")
    full = likely.get("_".join([language, *map(str.upper, rest[:1])])) or likely.get(language, "")
    return next((part.lower() for part in [*rest, *full.split("_")] if len(part) == 4), "")
