"""A journey's words in several languages.

A file has an object in place of words: `"question": {"en": "Age?", "es": "¿Edad?"}`. Everywhere else a
document is *flat*: `"question": "Age?", "question@es": "¿Edad?"`. So code that knows only one language reads
it as it is, and a translation moves with its item.
"""

from collections.abc import Iterator
from typing import Any

from chat.interview.definitions.importers.keys import label_from
from chat.interview.languages import as_code
from chat.interview.question_types.base.registry import item_types

Document = dict[str, Any]
Translations = dict[str, dict[str, str]]  # By language, and then by a path such as `questions.0.help`.

_WORDS = {"title", "description", "greeting", "name", "consent", "invitation", "label", "why", "unit", "alt"}
# The lists whose objects can be written as just their words, with the field that those stand for.
BARE_FIELDS = {"options": "label", "rows": "label", "ask": "question"}
_NEVER_WORDS = ("data", "default", "when")


def worded_fields() -> set[str]:
    """Returns the names of the fields that can be translated, in whichever object they are."""
    return _WORDS.union(*(item_type.worded_fields for item_type in item_types().values()))


def flatten(document: Document) -> Document:
    """Returns a flat copy, which names its languages if it has any translation."""
    fields, found = worded_fields(), dict[str, None]()
    objects = [value for one, _path in objects_in(document) for name, value in one.items() if name in fields]
    first = next((as_code(next(iter(value))) for value in objects if _is_by_language(value)), "")
    main = as_code(str(document.get("language") or "")) or first

    def flat(value: Any, name: str) -> Any:
        if isinstance(value, list):
            field = BARE_FIELDS.get(name)
            return [
                flat({field: one} if field and _is_by_language(one) and field not in one else one, "")
                for one in value
            ]
        if not isinstance(value, dict) or name in _NEVER_WORDS:
            return value
        copy = {}
        for key, part in value.items():
            if key in fields and _is_by_language(part):
                words = {as_code(code): text for code, text in part.items()}
                copy[key] = words.pop(main, "") or next(filter(None, words.values()), "")
                copy |= {f"{key}@{code}": text for code, text in words.items()}
            else:
                copy[key] = flat(part, key)
        found.update(dict.fromkeys(key.partition("@")[2] for key in copy if "@" in key))
        return copy

    result: Document = flat(document, "")
    if found or first:
        listed = result.get("languages", [])
        result.setdefault("language", main or "en")
        result["languages"] = [*listed, *found] if isinstance(listed, list) else listed
    return result


def as_file(document: Document) -> Document:
    """Returns a copy of a flat document with an object for each field that has translations."""
    main, used = document.get("language", ""), set()

    def joined(value: Any, name: str) -> Any:
        if isinstance(value, list):
            return [joined(one, "") for one in value]
        if not isinstance(value, dict) or name in _NEVER_WORDS:
            return value
        copy = {key: joined(part, key) for key, part in value.items() if "@" not in key}
        for key in filter(lambda key: "@" in key, value):
            field, _at, code = key.partition("@")
            words = copy.get(field, "")
            copy[field] = {**(words if isinstance(words, dict) else {main: words}), code: value[key]}
            used.add(code)
        return copy

    file: Document = joined(document, "")
    if used >= set(file.get("languages", ())):
        file.pop("languages", None)
    return file


def split(document: Document) -> Translations:
    """Takes the translations out of a flat document, and returns them."""
    translations: Translations = {}
    fields = worded_fields()
    for one, path in objects_in(document):
        for key in [key for key in one if "@" in key]:
            field, _at, code = key.partition("@")
            # Any other key stays, for the schema to refuse.
            if field in fields and code == as_code(code) and (text := one.pop(key)) and one.get(field):
                translations.setdefault(code, {})[path + field] = text
    return translations


def put_back(document: Document, translations: Translations) -> None:
    for code, texts in translations.items():
        for path, text in texts.items():
            holder, field = holder_of(document, path)
            holder[f"{field}@{code}"] = text


def untranslated(value: Any) -> Any:
    """Returns a copy of part of a flat document, without its translations."""
    if isinstance(value, dict):
        return {
            key: part if key in _NEVER_WORDS else untranslated(part)
            for key, part in value.items()
            if "@" not in key
        }
    return list(map(untranslated, value)) if isinstance(value, list) else value


def translate(document: Document, texts: dict[str, str]) -> None:
    """Puts one language's words in place of the document's own. An option keeps its value."""
    for path, text in texts.items():
        holder, field = holder_of(document, path)
        if field == "label" and "key" not in holder:
            holder.setdefault("value", holder["label"])
            holder["main_label"] = holder["label"]
        holder[field] = text
        if (
            field == "question"
            and "key" in holder
            and f"{path.removesuffix('question')}label" not in texts
            and isinstance(text, str)
        ):
            holder["label"] = label_from(text)  # Or the list of answers would be in the main language.


def objects_in(value: Any, path: str = "") -> Iterator[tuple[Document, str]]:
    """Yields each object that may hold words, with its path and a dot."""
    if isinstance(value, dict):
        yield value, path
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, part in list(parts):
        if step not in _NEVER_WORDS and isinstance(part, dict | list):
            yield from objects_in(part, f"{path}{step}.")


def holder_of(document: Any, path: str) -> tuple[Document, str]:
    """Returns the object that has the words at a path, and the name of their field."""
    *steps, field = path.split(".")
    for outer, step in zip(["", *steps], steps, strict=False):
        place = int(step) if isinstance(document, list) else step
        if isinstance(document[place], str):
            document[place] = {BARE_FIELDS.get(outer, "label"): document[place]}
        document = document[place]
    return document, field


def may_be_bare(path: str) -> bool:
    """Returns whether the words at a path can stand in their list without an object around them."""
    *steps, field = path.split(".")
    return len(steps) > 1 and BARE_FIELDS.get(steps[-2]) == field


def _is_by_language(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and bool(value)
        and all(as_code(str(code)) and isinstance(text, str) for code, text in value.items())
    )
