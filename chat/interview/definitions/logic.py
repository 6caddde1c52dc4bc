"""Checks a journey's logic: that each name leads somewhere earlier, and that the types fit."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from graphlib import CycleError

from django.utils.translation import gettext as _

from chat.interview.definitions.errors import FieldError, Location
from chat.interview.definitions.outline import Outline, Place, Scope, as_siblings
from chat.interview.expressions.checking import Checker
from chat.interview.expressions.functions import equal
from chat.interview.expressions.syntax import ExpressionError, Node, Reference
from chat.interview.expressions.values import TEXT, Kind, Type, as_text, flatten
from chat.interview.question_types.base.conditions import Condition
from chat.interview.question_types.base.options import ListQuestion
from chat.interview.question_types.base.question import Question
from chat.interview.reading.outcomes import Value


def location_of(place: Place, *fields: str) -> Location:
    return (*(step for index in place.indexes for step in ("questions", index)), *fields)


class _Unchecked(Exception):
    """An expression cannot be checked, since it names a computed value that has a mistake of its own."""


class LogicCheck:
    """Finds the errors in a journey's expressions and piped words."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.computed: dict[Place, Type | None] = {}

    def errors(self) -> Iterator[FieldError]:
        try:
            places = self.outline.dependency_order
        except CycleError as error:
            yield _cycle(error.args[1])
            return
        found = [(place.position, mistake) for place in places for mistake in self._in(place)]
        yield from (mistake for _position, mistake in sorted(found, key=lambda pair: pair[0]))

    def check_final_condition(self, tree: Node) -> None:
        """Checks a condition that comes after a valid journey's last item. Raises `ExpressionError`."""
        for place in self.outline.dependency_order:
            if "value" in place.expressions:
                self._note_type(place, Checker(partial(self._type_of, place.scope)))
        Checker(partial(self._type_of, self.outline.scope)).condition(tree)

    def _in(self, place: Place) -> Iterator[FieldError]:
        item, problems = place.item, {}
        for field, needed in place.needs:
            own, other = as_siblings(place, needed)
            if self.outline.evaluation_order[other] >= self.outline.evaluation_order[own]:
                problems[field] = _comes_later(needed)
        if isinstance(item.when, Condition):
            yield from _condition_errors(place, item.when, is_earlier="when" not in problems)
        for field, check in self._checks(place):
            try:
                check()
            except ExpressionError as error:
                problems.setdefault(field, str(error))
            except _Unchecked:
                pass
        if isinstance(item.when, Condition):
            problems.pop("when", None)
        yield from (FieldError(location_of(place, field), problem) for field, problem in problems.items())

    def _checks(self, place: Place) -> Iterator[tuple[str, partial[None]]]:
        resolve = partial(self._type_of, place.scope)
        for field, tree in place.expressions.items():
            if field == "value":
                self.computed[place] = None
                yield field, partial(self._note_type, place, Checker(resolve))
            elif field == "filter" and isinstance(place.item, ListQuestion):
                yield field, partial(Checker(resolve, place.item.filter_types).condition, tree)
            else:
                yield field, partial(Checker(resolve).condition, tree)
        for field, reference in place.piped:
            yield field, partial(self._check_pipe, place.scope, reference)

    def _note_type(self, place: Place, checker: Checker) -> None:
        self.computed[place] = _with_a_value(checker.type_of(place.expressions["value"]))

    def _check_pipe(self, scope: Scope, reference: Reference) -> None:
        try:
            _with_a_value(self._type_of(scope, reference))
        except ExpressionError as error:
            raise ExpressionError(f"{error} " + _("To show braces, double them.")) from None

    def _type_of(self, scope: Scope, reference: Reference) -> Type:
        key, *steps = reference.steps
        place = scope.find(str(key))
        if place is None and key not in self.outline.hidden:
            raise ExpressionError(self._unknown(scope, str(key)))
        found = self._type_at(place) if place else TEXT
        for step in steps:
            if isinstance(step, int) and found.is_list:
                found = replace(found, is_list=False)
            elif step in found.parts:
                part = found.parts[str(step)]
                found = replace(part, is_list=part.is_list or found.is_list)
            else:
                words = {"name": reference, "part": step}
                problem = _("In %(name)s, there is no part or entry “%(part)s”.") % words
                if found.parts:
                    advice = _("It has: %(parts)s. A matrix's row needs a one-word value to be named here.")
                    problem += " " + advice % {"parts": ", ".join(list(found.parts)[:10])}
                raise ExpressionError(problem)
        return found

    def _type_at(self, place: Place) -> Type:
        if place.inner:
            parts = {key: self._type_at(inner) for key, inner in place.inner.places.items()}
            has_scores = any(part.has_scores for part in parts.values())
            return Type(Kind.RECORD, is_list=True, parts=parts, has_scores=has_scores)
        found = self.computed.get(place, place.item.value_type)
        if found is None:
            raise _Unchecked
        return found

    def _unknown(self, scope: Scope, key: str) -> str:
        problem = _("There is no question, computed value or hidden value with the key “%(key)s”.") % {
            "key": key
        }
        names = [place.name for place in self.outline.places]
        inside = [name for name in names if name.endswith(f".{key}")]
        near = inside or get_close_matches(key, [*names, *self.outline.hidden], n=1)
        return f"{problem} " + _("Did you mean {%(key)s}?") % {"key": near[0]} if near else problem


def _with_a_value(found: Type) -> Type:
    if found.kind is Kind.NOTHING:
        raise ExpressionError(_("Type mismatch: this names something that has no answer."))
    return found


def _cycle(backwards: list[Place]) -> FieldError:
    ring = backwards[:0:-1]
    # A repeat is in the ring for what it holds, and names nothing itself.
    field, start = next(
        (field, at)
        for at in sorted(range(len(ring)), key=lambda at: ring[at].position)
        for field, needed in ring[at].needs
        if needed is ring[(at + 1) % len(ring)]
    )
    keys = " → ".join(place.item.key for place in [*ring[start:], *ring[: start + 1]])
    problem = _("There is a cycle, so none of these can be worked out: %(keys)s.") % {"keys": keys}
    return FieldError(location_of(ring[start], field), problem)


def _comes_later(needed: Place) -> str:
    problem = _("“%(key)s” is not known by this point. Move it, and all that it needs, to before this one.")
    return problem % {"key": needed.item.key}


def _condition_errors(place: Place, when: Condition, *, is_earlier: bool) -> Iterator[FieldError]:
    """Checks a condition of format 1, naming the test that is wrong."""

    def mistake(field: str, problem: str) -> FieldError:
        return FieldError(location_of(place, "when", field), problem)

    found = place.scope.find(when.key)
    subject = found.item if found and is_earlier else None
    if not isinstance(subject, Question):
        yield mistake("key", _("“%(key)s” is not an earlier question.") % {"key": when.key})
        return
    is_a_number = subject.value_type.kind is Kind.NUMBER and not subject.value_type.is_list
    for field, limit in [("at_least", when.at_least), ("at_most", when.at_most)]:
        if limit is not None and not is_a_number:
            yield mistake(field, _("“%(key)s” is not a number or money.") % {"key": when.key})
    if when.at_least is not None and when.at_most is not None and when.at_least > when.at_most:
        yield mistake("at_most", _("No answer can be that small and that large."))
    for field, values in [("is", when.is_), ("is_not", when.is_not)]:
        problems = (
            _never_matches(value, subject) for value in values or () if (field, value) != ("is_not", "")
        )
        yield from (mistake(field, problem) for problem in problems if problem)


def _never_matches(value: object, subject: Question) -> str:
    """Returns why a condition's value can never match the question's answer, or "" if it can.

    It is compared with the stored value, so no other spelling will do.
    """
    if subject.is_suggested and subject.value_type.kind is Kind.TEXT:
        return ""
    outcome = subject.load(str(value) if subject.value_type.kind is Kind.TEXT else value)
    if not isinstance(outcome, Value):
        if subject.value_type.options is not None:
            return _("“%(value)s” is not an option of “%(key)s”.") % {"value": value, "key": subject.key}
        return _("“%(label)s” cannot be read as %(type)s.") % {"label": value, "type": subject.type}
    stored = flatten(subject.operand(outcome.value))
    is_same = any(equal(single, value if isinstance(value, bool) else str(value)) for single in stored)
    return "" if is_same else _("Write it as %(value)s.") % {"value": as_text(stored)}
