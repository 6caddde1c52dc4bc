"""Loads the words in `languages/`, by their dotted names such as "dates.next".

A file's common words for values are known in every conversation, since people answer in their own language.
Those under its `own` count only in a conversation in that language: one language's filler is another's name.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache, lru_cache, reduce, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from .locales import language
from .text import Glossary, Phrases, entries

P = ParamSpec("P")
T = TypeVar("T")


def vocabulary_language() -> str:
    """Returns the name of the active language's file, or "en" if it has none."""
    base = language().partition("-")[0]
    return base if base in _files() else "en"


def has_own_words() -> bool:
    """Returns whether the active language has a whole vocabulary, beside that of English."""
    return "own" in _files()[vocabulary_language()]


def cache_by_language(function: Callable[P, T]) -> Callable[P, T]:
    """Caches a function whose result depends on the vocabulary. It takes no keyword arguments."""
    untyped: Callable[..., T] = function

    @lru_cache(4096)
    def cached(_language: str, *args: Hashable) -> T:
        return untyped(*args)

    @wraps(function)
    def in_active_language(*args: Any) -> T:
        return cached(vocabulary_language(), *args)

    wrapper: Callable[..., T] = in_active_language
    return wrapper


@cache_by_language
def phrases(*names: str) -> Phrases:
    """Returns the entries of these lists, in every language."""
    return Phrases(
        entry for name in names for code, listing in _values(name) for entry in _entries(code, listing)
    )


@cache_by_language
def own_phrases(*names: str) -> Phrases:
    """Returns the entries of these lists, in English and in the active language."""
    wanted = {"en", vocabulary_language()}
    listings = [(code, listing) for name in names for code, listing in _values(name) if code in wanted]
    return Phrases(entry for code, listing in listings for entry in _entries(code, listing))


@cache_by_language
def glossary(name: str) -> Glossary[str]:
    """Returns a table of lists, in which each entry means its list's key."""
    listings: dict[str, str] = defaultdict(str)
    for code, table in _values(name):
        for meaning, listing in table.items():
            listings[meaning] += "|" + "|".join(_entries(code, listing))
    return Glossary(listings)


@cache_by_language
def groups(name: str) -> list[Phrases]:
    return [Phrases(_entries(code, listing)) for code, listings in _values(name) for listing in listings]


@cache_by_language
def pattern(template: str) -> re.Pattern[str]:
    """Compiles a regular expression in which `<dates.next>` stands for any entry of that list or table."""
    return re.compile(re.sub(r"<([a-z_]+(?:\.[\w-]+)+)>", lambda name: _source(name[1]), template))


def rewrite(name: str, folded: str) -> str:
    for find, replacement in _rewrites(name):
        folded = find.sub(replacement, folded)
    return folded


def _source(name: str) -> str:
    is_a_table = any(isinstance(value, dict) for _code, value in _values(name))
    return (glossary(name) if is_a_table else phrases(name)).source


@cache_by_language
def _rewrites(name: str) -> list[tuple[re.Pattern[str], str]]:
    return [(pattern(find), replacement) for _code, pairs in _values(name) for find, replacement in pairs]


def _entries(code: str, listing: str) -> list[str]:
    """Returns a list's entries, without those that mean something else in the active language."""
    active = vocabulary_language()
    ignored = () if code == active else entries(_files()[active].get("own", {}).get("ignored", ""))
    return [entry for entry in entries(listing) if entry not in ignored]


def _values(name: str) -> Iterator[tuple[str, Any]]:
    """Yields what each file has under the name, with its language. The active language's `own` is first."""
    active = vocabulary_language()
    for code, words in [(active, _files()[active].get("own", {})), *_files().items()]:
        if value := reduce(lambda table, key: table.get(key, {}), name.split("."), words):
            yield code, value


@cache
def _files() -> dict[str, dict[str, Any]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"), key=lambda p: (p.stem != "en", p))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}
