"""Works out where a step can lead, and on what condition, given that the first matching jump wins.

It tries the jumps on sample answers, one for each case that they can tell apart. That finds the jumps that
can never be taken, and the pairs that never match together, neither of which need be written down.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product
from math import floor
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.trees import TRUE, SampleAnswers, all_of, any_of, negated
from chat.interview.definitions.importers.typeform.form import Form, Subject
from chat.interview.definitions.importers.typeform.steps import Jump, Step
from chat.interview.definitions.limits import MAX_LOGIC_LENGTH
from chat.interview.expressions.evaluation import holds
from chat.interview.expressions.syntax import Call, Literal, Node, Reference, nodes_in, references
from chat.interview.expressions.values import Kind, as_text
from chat.interview.reading.text import comparable

# Past these it tries fewer answers, which makes conditions longer but no less right.
_MOST_COMBINATIONS = 100
_MOST_TRIALS = 1_000_000
_MOST_PICKS = 5

_ANYTHING_ELSE = "\0"
_SMALLEST_STEP = Decimal("1e-9")


class Branches:
    def __init__(self, form: Form) -> None:
        self.form = form
        self._trials_left = _MOST_TRIALS
        self._size_left = MAX_LOGIC_LENGTH

    def possible(self, step: Step, jumps: Sequence[Jump]) -> list[Jump]:
        """Returns the jumps that can be taken. The last catches all, since a person may decline to answer."""
        required = {field for field in step.just_asked if field.settings.get("required")}
        cases = [
            case
            for case in self._cases(jumps)
            if all(
                value is not None or self.form.by_reference[name].field not in required
                for name, value in case.values.items()
            )
        ]
        kept = []
        for jump in jumps:
            results = [holds(jump.condition, case) for case in cases]
            if any(result is not False for result in results):
                kept.append(jump)
            cases = [case for case, result in zip(cases, results, strict=True) if result is not True]
        return [*kept[:-1], Jump(TRUE, kept[-1].target)]

    def conditions(self, step: Step, jumps: Sequence[Jump]) -> dict[Step, Node]:
        """Returns the condition on which each target is the next step. Just one of them holds."""
        if len({jump.target for jump in jumps}) == 1:
            return {jumps[0].target: TRUE}
        cases = self._cases(jumps)
        matches = [_bits(holds(jump.condition, case) is not False for case in cases) for jump in jumps]
        sizes = [len([*nodes_in(jump.condition)]) for jump in jumps]
        wanted = [_wanted_values(jump.condition) for jump in jumps]
        ways: dict[Step, list[Node]] = defaultdict(list)
        for at, jump in enumerate(jumps):
            rivals = [n for n in range(at) if matches[n] & matches[at] and jumps[n].target is not jump.target]
            rivals = [n for n in rivals if not _are_apart(wanted[n], wanted[at])]
            self._spend(step, sum(sizes[n] for n in rivals))
            ways[jump.target].append(all_of([jump.condition, *(negated(jumps[n].condition) for n in rivals)]))
        return {target: any_of(conditions) for target, conditions in ways.items()}

    def _cases(self, jumps: Sequence[Jump]) -> list[SampleAnswers]:
        tests: dict[Reference, list[Call]] = defaultdict(list)
        for comparison in [test for jump in jumps for test in _comparisons(jump.condition)]:
            for reference in references(comparison):
                tests[reference].append(comparison)
        cost = len(jumps) + sum(map(len, tests.values()))
        samples: dict[Reference, list[Any]] = {}
        count = 1
        for reference, comparisons in tests.items():
            values = _samples(self.form.by_reference[reference], comparisons)
            more = count * len(values)
            if values and more * cost <= self._trials_left and (count == 1 or more <= _MOST_COMBINATIONS):
                samples[reference], count = values, more
        self._trials_left -= count * cost
        return [
            SampleAnswers(dict(zip(samples, values, strict=True))) for values in product(*samples.values())
        ]

    def _spend(self, step: Step, size: int) -> None:
        self._size_left -= size
        if self._size_left < 0:
            problem = _("%(where)s: By its jumps, the conditions pass the limit of %(limit)s characters.")
            raise Refusal(problem % {"where": step.source.where, "limit": f"{MAX_LOGIC_LENGTH:,}"})


def _wanted_values(condition: Node) -> tuple[str, set[str]] | None:
    """Returns a name and some values, if all that the condition says is that it has one of them."""
    tests = condition.arguments if isinstance(condition, Call) and condition.name == "or" else [condition]
    names, values = set(), set()
    for test in tests:
        match test:
            case Call("=", (Reference() as reference, Literal(value))):
                names.add(str(reference))
                values.add(comparable(as_text(value)))
            case _:
                return None
    return (names.pop(), values) if len(names) == 1 else None


def _are_apart(one: tuple[str, set[str]] | None, other: tuple[str, set[str]] | None) -> bool:
    """Returns whether two tests want different values of one name, so that both cannot hold.

    This spares trying answers where there are too many, as in a dropdown with a jump for each choice.
    """
    return bool(one and other and one[0] == other[0] and one[1].isdisjoint(other[1]))


def _bits(flags: Iterator[bool]) -> int:
    return sum(flag << place for place, flag in enumerate(flags))


def _comparisons(condition: Node) -> Iterator[Call]:
    if isinstance(condition, Call) and condition.name in ("and", "or", "not"):
        for operand in condition.arguments:
            yield from _comparisons(operand)
    elif isinstance(condition, Call):
        yield condition


def _samples(subject: Subject, comparisons: list[Call]) -> list[Any]:
    """Returns a value for each case that the comparisons can tell apart, or none if that is hard to say."""
    is_choice = subject.field is not None and subject.field.type == "choice"
    constants: dict[Any, None] = {}
    for comparison in comparisons:
        match comparison:
            case Call("answered", (Reference(),)):
                pass
            case Call(name, (Reference(), Literal(value))) if is_choice or not name.isidentifier():
                constants[value] = None
            case _:
                return []
    values = _picks(subject, list(constants)) if is_choice else _values(subject, list(constants))
    return [*values, None] if values and subject.initial is None else values


def _values(subject: Subject, constants: list[Any]) -> list[Any]:
    if subject.kind is Kind.BOOLEAN:
        return [True, False]
    if subject.kind is Kind.DATE:  # Dates are compared as text, so these fall before, on and after each.
        return [_ANYTHING_ELSE, *constants, *(f"{day}+" for day in constants)]
    if subject.kind is not Kind.NUMBER:
        return [_ANYTHING_ELSE, *constants]
    if subject.field is None:
        return [number + step for number in constants for step in (-_SMALLEST_STEP, 0, _SMALLEST_STEP)]
    least, most = (subject.field.settings.get(name, end) for name, end in [("min", -1e16), ("max", 1e16)])
    near = {min(max(floor(number) + step, least), most) for number in constants or [0] for step in (-1, 0, 1)}
    return [Decimal(number) for number in sorted(near)]


def _picks(subject: Subject, named: list[Any]) -> list[Any]:
    assert subject.field
    settings = subject.field.settings
    values = (
        [*named, _ANYTHING_ELSE] if settings["other"] or len(named) < len(subject.field.choices) else named
    )
    if not settings.get("multi"):
        return values
    if len(named) > _MOST_PICKS:
        return []
    return [list(picks) for count in range(1, len(values) + 1) for picks in combinations(values, count)]
