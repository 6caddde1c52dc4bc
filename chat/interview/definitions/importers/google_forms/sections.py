"""Turns go-to rules into conditions. A section applies unless an earlier answer jumps past it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.source import Source, quoted
from chat.interview.definitions.importers.trees import TRUE, all_of, negated
from chat.interview.definitions.limits import MAX_LOGIC_LENGTH
from chat.interview.expressions.syntax import MAX_EXPRESSION_LENGTH, Node, write

_LONGEST_REPEATED = 120  # A longer condition is written once, on the first item of its section.


class GoTo(NamedTuple):
    """An option that says where to go at the end of its section."""

    option: Source
    picked: Node


@dataclass
class Section:
    id: str
    items: list[dict[str, Any]] = field(default_factory=list)
    rules: list[GoTo] = field(default_factory=list)

    def add(self, items: list[dict[str, Any]], rules: list[GoTo]) -> None:
        self.items += items
        if rules and self.rules:
            self.rules[0].option.lose(
                _("Its go-to rules give way to those of a later question in its section.")
            )
        self.rules = rules or self.rules


def with_conditions(sections: list[Section], form: Source) -> list[dict[str, Any]]:
    """Returns the items of all the sections, each with its `when`."""
    places = {section.id: place for place, section in enumerate(sections) if section.id}
    jumps: list[tuple[int, Node]] = []
    length = 0
    for place, section in enumerate(sections):
        jumps = [(target, picked) for target, picked in jumps if target > place]
        condition = all_of(negated(picked) for _target, picked in jumps)
        if condition != TRUE:
            when = write(condition)
            length += len(when)
            if len(when) > MAX_EXPRESSION_LENGTH or length > MAX_LOGIC_LENGTH:
                raise Refusal(_("Its go-to rules make longer conditions than a journey can hold."))
            for number, item in enumerate(section.items):
                is_whole = number == 0 or len(when) <= _LONGEST_REPEATED
                item["when"] = when if is_whole else f"asked({{{section.items[0]['key']}}})"
        jumps += [(_target(rule.option, place, places, len(sections)), rule.picked) for rule in section.rules]
    if length and len(sections) > 2:
        form.lose(
            _(
                "Google leaves each section’s “After section” setting out of this file, so each leads to "
                "the next. If a branch should end by skipping others, add that to their conditions."
            )
        )
    return [item for section in sections for item in section.items]


def _target(option: Source, place: int, places: dict[str, int], end: int) -> int:
    action, section_id = option.text("goToAction").upper(), option.text("goToSectionId")
    words = {"option": quoted(option.text("value") or _("Other"))}
    if action == "SUBMIT_FORM":
        return end
    if places.get(section_id, -1) > place:
        return places[section_id]
    if action == "RESTART_FORM" or section_id in places:
        option.lose(_("%(option)s leads back. A journey has no loops, so it goes on instead.") % words)
    elif section_id or action not in ("NEXT_SECTION", "GO_TO_ACTION_UNSPECIFIED"):
        option.lose(_("%(option)s leads to no section of this form, so it goes on to the next.") % words)
    return place + 1
