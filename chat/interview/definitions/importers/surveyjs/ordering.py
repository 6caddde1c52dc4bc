"""Puts a survey's elements in the order of asking, and gives each its position and its key."""

import re

from chat.interview.definitions.importers.keys import is_readable
from chat.interview.definitions.importers.surveyjs.source import rough_words
from chat.interview.definitions.importers.surveyjs.survey import Element, Survey
from chat.interview.definitions.importers.surveyjs.syntax import variables_in


def put_in_order(survey: Survey) -> None:
    for number, page in enumerate(survey.pages):
        for element in list(page.tree()):
            element.page, element.children = number, _after_what_they_need(element.children)
    elements = list(survey.elements())
    for position, element in enumerate(elements):
        element.position = position
    for element in reversed(elements):
        element.end = element.children[-1].end if element.children else element.position
    _give_keys(survey, elements)


def _after_what_they_need(siblings: list[Element]) -> list[Element]:
    """Returns the siblings with each after those that it depends on.

    A page shows all its questions at once, so one can depend on another below it.
    """
    holders = {
        one.source.text("valueName", "name").lower(): sibling
        for sibling in reversed(siblings)
        for one in sibling.tree()
        if one.scope is sibling.scope and not one.is_computed
    }
    waiting: dict[Element, list[Element]] = {}
    placed: dict[Element, None] = {}
    for sibling in siblings:
        ready = [sibling]
        while ready:
            element = ready.pop(0)
            needed = [holders.get(name) for name in _names_tested(element)]
            if missing := [one for one in needed if one and one is not element and one not in placed]:
                waiting.setdefault(missing[0], []).append(element)
            else:
                placed[element] = None
                ready += waiting.pop(element, [])
    return list(placed) if len(placed) == len(siblings) else siblings


def _names_tested(element: Element) -> list[str]:
    paths = [path for one in element.tree() for test in one.shown_if for path in variables_in(test)]
    paths = [path.removeprefix(f"{element.scope.prefix}.") for path in paths]
    return [*paths, *(re.split(r"[.\[]", path)[0] for path in paths)]


def _give_keys(survey: Survey, elements: list[Element]) -> None:
    """Gives each element a key. Questions go first, so that a page or a panel cannot take theirs."""
    elements = sorted(elements, key=lambda one: one.item["type"] == "group" and not one.inner)
    for element in elements:
        name = element.source.text("name")
        element.item["key"] = survey.keys.claim(name) if is_readable(name) and not element.key_words else ""
    for element in elements:
        name, title = element.source.text("name"), rough_words(element.source.get("title", "html"))
        is_telling = is_readable(name) and re.search("[A-Za-z]{2}", name)
        words = element.key_words or (name.replace(".", " ") if is_telling else title)
        element.item["key"] = element.key or survey.keys.make(words, element.item["type"])
        survey.sources[element.key] = element.source
