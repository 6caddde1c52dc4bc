"""Makes a journey file of a draft, and finds its mistakes."""

import dataclasses
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.importers.keys import Keys
from chat.interview.definitions.publishing import spec_of, working_copy
from chat.interview.definitions.schema import JourneySpec
from chat.interview.definitions.validation import check
from chat.interview.expressions.piping import fill
from chat.interview.expressions.syntax import KEY, Literal, write
from chat.interview.models import Journey
from chat.interview.question_types.base.options import Option
from chat.interview.reading.text import comparable
from chat.interview.workspace.builder.controls.containers import captions_of
from chat.interview.workspace.builder.draft import (
    DISPLACED,
    NEW_ID,
    Document,
    Draft,
    DraftNode,
    as_option,
    map_text,
)
from chat.interview.workspace.builder.rules import rules_for

_QUOTED_OR_BARE_ID = re.compile(rf"'({NEW_ID.pattern})'|({NEW_ID.pattern})")
_NAMED_KEY = re.compile(rf"(?<=“){KEY}(?=”)|(?<=\{{){KEY}(?=\}})|{KEY}(?= →)|(?<=→ ){KEY}")


@dataclasses.dataclass
class History:
    """What a journey's versions have used, and so has answers that nothing new must inherit."""

    keys: set[str] = dataclasses.field(default_factory=set)
    labels: dict[tuple[str, str], str] = dataclasses.field(
        default_factory=dict
    )  # The latest, by question and value.

    @classmethod
    def of(cls, journey: Journey) -> "History":
        history = cls()
        for spec in map(spec_of, journey.versions.exclude(number=None).order_by("number")):
            history.keys |= {*spec.hidden, *(place.item.key for place in spec.outline.places)}
            for place in spec.outline.places:
                options = [*getattr(place.item, "options", ()), *getattr(place.item, "rows", ())]
                history.labels |= {
                    (place.name, one.id): one.label for one in options if isinstance(one, Option)
                }
        return history

    def values_relabelled(self, question: str) -> set[str]:
        return {value for (name, value), label in self.labels.items() if name == question and label != value}


def file_of(journey: Journey) -> Document:
    """Returns the draft as a journey file, or else what is published."""
    if journey.draft is None:
        return working_copy(journey)
    return with_final_keys(Draft(working_copy(journey)), History.of(journey))


def with_final_keys(draft: Draft, history: History) -> Document:
    """Returns the draft's document, with keys and values made from words in place of made-up ids."""
    keys, text = Keys(), json.dumps(draft.document)
    for key in [*history.keys, *draft.document.get("hidden", ()), *(node.key for node in draft.nodes)]:
        keys.claim(key)
    made, in_paths = {}, set(re.findall(rf"\.({NEW_ID.pattern})", text))
    for node in draft.nodes:
        if node.is_new:
            fallback = "question" if node.is_a_question else node.item_type.name
            made[node.key] = _key_from_before(draft, node) or keys.make(node.label, fallback)
        for options in option_lists(node.item):
            if any(NEW_ID.fullmatch(str(option.get("value"))) for option in options):
                made |= _values_for(options, in_paths, history.values_relabelled(node.name))

    def replace(found: re.Match[str]) -> str:
        if found[1]:
            return write(Literal(made.get(found[1], found[1])))
        return made.get(found[2], found[2])

    document: Document = map_text(draft.document, lambda words: _QUOTED_OR_BARE_ID.sub(replace, words))
    document.pop(DISPLACED, None)
    return document


def _key_from_before(draft: Draft, node: DraftNode) -> str:
    """Returns the key that it lost on its way through a repeat, if it is back where that key belongs."""
    path = draft.document.get(DISPLACED, {}).get(node.key, "")
    scope, _dot, key = path.rpartition(".")
    return str(key) if scope == node.name.rpartition(".")[0] and path not in draft.by_name else ""


def option_lists(item: Document) -> Iterator[list[Document]]:
    lists = (value for name, value in item.items() if name != "questions" and isinstance(value, list))
    return ([as_option(one) for one in listed if isinstance(one, str | dict)] for listed in lists)


def _values_for(options: list[Document], in_paths: set[str], reserved: set[str]) -> dict[str, str]:
    values, words = {}, Keys()
    taken = {comparable(str(option.get("value", option["label"]))) for option in options}
    taken |= set(map(comparable, reserved))
    for option in options:
        if NEW_ID.fullmatch(made_up := str(option.get("value"))):
            stem = " ".join(fill(option["label"], lambda _reference: "").split())[:240] or "option"
            value = stem = words.make(stem, "row") if made_up in in_paths else stem  # A path takes one word.
            number = 1
            while comparable(value) in taken:
                value = f"{stem}_{(number := number + 1)}"
            taken.add(comparable(value))
            values[made_up] = value
    return values


class DraftCheck:
    """A draft's mistakes by node and field, in words that name no keys. The journey's own are under None."""

    def __init__(self, draft: Draft, document: Document | None = None) -> None:
        self.draft = draft
        self.spec: JourneySpec | None = None
        self.mistakes: dict[DraftNode | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        is_final, document = document is not None, document or with_final_keys(draft, History())
        try:
            self.spec = check(document, with_translations=is_final)
        except InvalidJourney as invalid:
            self._at = {node.indexes: node for node in draft.nodes}
            self._labels = {_item_at(document, node)["key"]: node.label for node in draft.nodes}
            for mistake in invalid.found:
                self._note(mistake)
            # A check stops at fields that cannot be read, but an operator wants all the mistakes at once.
            for node in (one for one in draft.nodes if one not in self.mistakes):
                for field, problem in node.loaded.errors() if node.loaded else ():
                    self.mistakes[node][field].append(problem)
        self.mistakes = dict(self.mistakes)

    @property
    def listed(self) -> list[tuple[DraftNode | None, str]]:
        """Each mistake with its node, and after the name of its field."""
        return [
            (
                node,
                f"{caption.label}: {problem}"
                if (caption := captions_of(node.item_type if node else JourneySpec).get(field))
                else problem,
            )
            for node, fields in self.mistakes.items()
            for field, problems in fields.items()
            for problem in problems
        ]

    def _note(self, mistake: FieldError) -> None:
        rest, indexes = list(mistake.location), []
        while len(rest) > 1 and rest[0] == "questions" and isinstance(rest[1], int):
            indexes.append(rest[1])
            del rest[:2]
        node, field = self._at.get(tuple(indexes)), str(rest[0]) if rest else ""
        problem = self._in_plain_words(node, field, mistake.problem)
        if number := next((step + 1 for step in rest if isinstance(step, int)), None):
            problem = _("Number %(number)d: %(problem)s") % {"number": number, "problem": problem}
        self.mistakes[node][field].append(problem)

    def _in_plain_words(self, node: DraftNode | None, field: str, problem: str) -> str:
        if field == "questions" and not (node.item if node else self.draft.document)["questions"]:
            return _("Add a question to it.")
        if node:
            hidden = self.draft.document.get("hidden", ())
            named = [reference for name, reference in self.draft.references_in(node) if name == field]
            if any(not self.draft.resolve(one, node) and one.steps[0] not in hidden for one in named):
                return _("It uses a question that has been deleted or moved, or a name that is misspelt.")
            if named and re.search(r"[=<>,] ''(?!')", str(node.item.get(field))):
                return _("Give a value to compare with.")
            if field in ("when", "check") and self._tests_a_lost_option(node, field):
                return _("It tests for an option that has been removed.")
        return _NAMED_KEY.sub(lambda found: self._labels.get(found[0], found[0]), problem)

    def _tests_a_lost_option(self, node: DraftNode, field: str) -> bool:
        rules = rules_for(self.draft, node)
        _join, found = rules.read(rules.text_of(node.item.get(field))) or ("", [])
        menus = ((rule, rules.subject(rule.subject).values) for rule in found if rule.takes_a_value)
        return any(menu and rule.value not in menu for rule, menu in menus)


def _item_at(document: Any, node: DraftNode) -> Any:
    for index in node.indexes:
        document = document["questions"][index]
    return document
