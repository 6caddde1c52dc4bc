"""Loads the words in `languages/`, by their dotted names such as "dates.next".

Words for values are known in every language, since people answer in their own. Small words that carry no
value are known only in English and the conversation's language: one language's filler is another's name.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from pathlib import Path
from typing import Any

from django.utils.translation import get_language

from .text import Glossary, Phrases, entries


@cache
def phrases(*names: str) -> Phrases:
    """Returns the entries of these lists, in every language."""
    return Phrases(entry for name in names for listing in _values(name) for entry in entries(listing))


def own_phrases(*names: str) -> Phrases:
    """Returns the entries of these lists, in English and in the active language."""
    return _phrases_in((get_language() or "en").partition("-")[0], names)


@cache
def glossary(name: str) -> Glossary[str]:
    """Returns a table of lists, in which each entry means its list's key."""
    listings: dict[str, str] = defaultdict(str)
    for table in _values(name):
        for meaning, listing in table.items():
            listings[meaning] += f"|{listing}"
    return Glossary(listings)


@cache
def groups(name: str) -> list[Phrases]:
    return [Phrases(entries(listing)) for listings in _values(name) for listing in listings]


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compiles a regular expression in which `<dates.next>` stands for any entry of that list."""
    return re.compile(re.sub(r"<([a-z_]+(?:\.[\w-]+)+)>", lambda name: phrases(name[1]).source, template))


def rewrite(name: str, folded: str) -> str:
    for find, replacement in _rewrites(name):
        folded = find.sub(replacement, folded)
    return folded


@cache
def _rewrites(name: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(find), replacement) for pairs in _values(name) for find, replacement in pairs]


@cache
def _phrases_in(language: str, names: tuple[str, ...]) -> Phrases:
    listings = [listing for name in names for listing in _values(name, {"en", language})]
    return Phrases(entry for listing in listings for entry in entries(listing))


def _values(name: str, languages: set[str] | None = None) -> Iterator[Any]:
    for language, words in _files().items():
        value = reduce(lambda table, key: table.get(key, {}), name.split("."), words)
        if value and (languages is None or language in languages):
            yield value


@cache
def _files() -> dict[str, dict[str, Any]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"), key=lambda p: (p.stem != "en", p))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}
