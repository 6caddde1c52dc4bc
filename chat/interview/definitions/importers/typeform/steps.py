"""Lays a form out as a list of steps, each with the calculations and jumps that follow it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.source import Source, quoted
from chat.interview.definitions.importers.trees import TRUE, all_of, any_of, call
from chat.interview.definitions.importers.typeform.conditions import Conditions, Untranslatable
from chat.interview.definitions.importers.typeform.fields import Field
from chat.interview.definitions.importers.typeform.form import Form, Subject
from chat.interview.expressions.syntax import Call, Literal, Node, Reference
from chat.interview.expressions.values import Kind

_ARITHMETIC = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}


class Jump(NamedTuple):
    condition: Node
    target: "Step"


class Calculation(NamedTuple):
    condition: Node
    variable: Subject
    operator: str  # Or "set".
    value: Node


@dataclass(eq=False)
class Step:
    """A point on a route. Some show nothing: the start, the end of a group, or a field that is left out."""

    index: int  # In the form's own order.
    source: Source
    shows: Field | None = None
    groups: tuple[Field, ...] = ()
    just_asked: list[Field] = field(default_factory=list)
    is_an_ending: bool = False
    calculations: list[Calculation] = field(default_factory=list)
    jumps: list[Jump] = field(default_factory=list)


class Steps:
    def __init__(self, form: Form) -> None:
        self.form, self._conditions = form, Conditions(form)
        self.all: list[Step] = []
        self._first: dict[Field, Step] = {}  # Where a jump to it lands.
        self._last: dict[Field, Step] = {}  # Where its rules are tried.
        logic = form.source.each("logic")
        self._with_rules = {form.by_ref.get(entry.text("ref")) for entry in logic}
        self.start = self._add(form.source)
        for top in form.fields:
            self._lay_out(top, ())
        self._outcome = self._add(form.source) if form.source.inner("outcome").data else None
        for ending in form.endings:
            self._first[ending] = self._add(ending.source, ending if ending.settings else None)
            self._first[ending].is_an_ending = True
        self.usual_ending = self._first[form.endings[0]]
        self._read_logic(logic)
        if self._outcome:
            self._read_outcome(self._outcome, form.source.inner("outcome"))

    def after(self, step: Step) -> Iterator[Step]:
        """Yields the steps that follow it when no jump is taken."""
        return (self.all[index] for index in range(step.index + 1, self.usual_ending.index + 1))

    def _add(self, source: Source, shows: Field | None = None, groups: tuple[Field, ...] = ()) -> Step:
        self.all.append(Step(len(self.all), source, shows, groups))
        return self.all[-1]

    def _lay_out(self, field: Field, groups: tuple[Field, ...]) -> None:
        start = len(self.all)
        for inner in field.fields:
            self._lay_out(inner, (*groups, field))
        # Nothing can come between the fields of one page, so their rules wait for its end.
        together = [*field.with_descendants()] if field.is_one_page else [field]
        together += [row for inner in together for row in inner.rows]
        if not field.fields:
            self._add(field.source, field if field.settings else None, groups)
        elif self._with_rules.intersection(together):
            self._add(field.source, None, groups)
        self.all[-1].just_asked += together
        self._first |= dict.fromkeys(together, self.all[start])
        self._last |= dict.fromkeys(together, self.all[-1])

    def _read_logic(self, logic: list[Source]) -> None:
        entries: dict[Field | None, list[Source]] = defaultdict(list)
        for entry in logic:
            ref, welcome = entry.text("ref"), self.form.welcome
            if entry.text("type") == "hidden" or (welcome and ref and ref == welcome.ref):
                entries[None].append(entry)
            elif ref in self.form.by_ref:
                entries[self.form.by_ref[ref]].append(entry)
            elif entry.listed("actions"):
                lost = _("The rules for %(ref)s are left out, as no field has that ref.")
                entry.lose(lost % {"ref": quoted(ref)})
        self._read_rules(entries[None], self.form.source, self.start)
        for owner in _innermost_first(self.form.fields):
            self._read_rules(entries[owner], owner.source, self._last[owner])

    def _read_rules(self, entries: list[Source], owner: Source, step: Step) -> None:
        rules = [owner.named(rule, owner.where) for entry in entries for rule in entry.listed("actions")]
        for number, rule in enumerate(rules, 1):
            try:
                self._read_rule(rule, step)
            except Untranslatable as reason:
                lost = _("Its rule %(number)d is left out. %(reason)s")
                owner.lose(lost % {"number": number, "reason": reason})

    def _read_rule(self, rule: Source, step: Step) -> None:
        action, details = rule.text("action"), rule.inner("details")
        if action not in ("jump", "set", *_ARITHMETIC):
            raise Untranslatable(_("Journey does not know the action %(name)s.") % {"name": quoted(action)})
        condition = self._conditions.read(rule.inner("condition"))
        if action == "jump":
            step.jumps.append(Jump(condition, self._target(details.inner("to"))))
        else:
            step.calculations.append(self._calculation(condition, _ARITHMETIC.get(action, action), details))

    def _target(self, to: Source) -> Step:
        kind, ref = to.text("type"), to.text("value")
        if kind == "outcome" and self._outcome:
            return self._outcome
        found = {"field": self.form.by_ref, "thankyou": self.form.endings_by_ref}.get(kind, {}).get(ref)
        if found is None:
            raise Untranslatable(
                _("It jumps to %(ref)s, which is no field or ending.") % {"ref": quoted(ref)}
            )
        return self._first[found]

    def _calculation(self, condition: Node, operator: str, details: Source) -> Calculation:
        variable = self._conditions.subject(details.inner("target"))
        if variable.initial is None or (operator != "set" and variable.kind is not Kind.NUMBER):
            raise Untranslatable(
                _("It calculates with “%(key)s”, which is not a numeric variable.") % {"key": variable.key}
            )
        value, zero = self._conditions.value(details.inner("value"), variable.kind), Literal(Decimal(0))
        if operator == "/" and value == zero:
            raise Untranslatable(_("It divides by zero."))
        # A missing value or a division by zero would leave the variable with no value from there on.
        needs = [self._is_known(value)]
        if operator == "/" and not isinstance(value, Literal):
            needs.append(call("!=", value, zero))
        return Calculation(all_of([condition, *needs]), variable, operator, value)

    def _is_known(self, value: Node) -> Node:
        match value:
            case Call("text", (inner,)):
                return self._is_known(inner)
            case Call():
                return call("answered", value)
            case Reference() if self.form.by_reference[value].initial is None:
                return call("answered", value)
        return TRUE

    def _read_outcome(self, step: Step, outcome: Source) -> None:
        """Adds a jump to the ending of each of a quiz's outcomes.

        The quiz's rules set a variable to the outcome that has won.
        """
        variable = self.form.variables.get(outcome.text("variable"))
        for choice in outcome.each("choices"):
            ending = self.form.endings_by_ref.get(choice.text("thankyou_screen_ref"))
            names = [name for key in ("ref", "id") if (name := choice.text(key)[:255])]
            if variable and variable.kind is Kind.TEXT and ending and names:
                has_won = any_of(call("=", variable.reference, Literal(name)) for name in names)
                step.jumps.append(Jump(has_won, self._first[ending]))
            else:
                lost = _("The outcome %(name)s is left out, as nothing ties it to an ending.")
                outcome.lose(lost % {"name": quoted(choice.text("title") or choice.text("ref"))})
        if variable and not any(rule.variable is variable for one in self.all for rule in one.calculations):
            outcome.lose(
                _("No rule that picks the quiz’s outcome is carried over, so its first ending is shown.")
            )


def _innermost_first(fields: list[Field]) -> Iterator[Field]:
    for outer in fields:
        yield from _innermost_first([*outer.fields, *outer.rows])
        yield outer
