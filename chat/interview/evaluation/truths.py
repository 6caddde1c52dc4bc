"""Finds a respondent's true answers to any journey: those that the operator gave, or else made-up ones."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from chat.conversations import Refusal
from chat.interview.answers.rows import Row
from chat.interview.answers.simulation import NO_VALUE, Simulation, hidden_in
from chat.interview.definitions.schema import JourneySpec
from chat.interview.expressions.syntax import Call, Literal, Node, Reference, nodes_in
from chat.interview.expressions.values import Kind
from chat.interview.models import Answer
from chat.interview.reading.numerals import simplest
from chat.interview.reading.outcomes import Value

_DRAWS = 100
_WALKS = 10
_MOST_ENTRIES = 2  # Of a repeat, unless it needs more.


class Truths(Simulation):
    """A walk whose rows hold the true answers. With `values`, only required ones that they lack are made up.

    Raises `Refusal` if the journey would not accept one of the values.
    """

    def __init__(self, spec: JourneySpec, values: Mapping[str, Any] | None, seed: str, today: date) -> None:
        self.seed, self.is_given = seed, values is not None
        self.made_up: list[str] = []
        self.unanswerable: list[str] = []
        self.hidden = hidden_in(spec, values or {})
        super().__init__(spec.outline, values or {}, self.hidden, today)
        for path, problem in self.refused.items():
            raise Refusal(f"{path}: {problem}")

    def answer_to(self, row: Row) -> Answer | None:
        if self.is_given:
            is_lacking = self.given_in(row.frame).get(row.place.item.key) in NO_VALUE
            if row.entry or not (is_lacking and row.question.required):
                return super().answer_to(row)
        # Seeded by path, so that adding a question to a journey leaves the other answers as they were.
        chance = Random(f"{self.seed} {row.path}")
        if row.entry:
            has_entry = row.entry.number <= _MOST_ENTRIES and chance.random() < 0.6
            return Answer(state=Answer.State.ANSWERED, value=has_entry)
        if found := self._near_a_condition(row, chance) or next(acceptable_values(row, chance), None):
            self.made_up.append(row.path)
            return Answer(state=Answer.State.ANSWERED, value=found.value)
        self.unanswerable.append(row.path)
        return Answer(state=Answer.State.UNKNOWN)

    def _near_a_condition(self, row: Row, chance: Random) -> Value | None:
        """Half of the time, returns a value at which a condition turns, since a sample may never reach it."""
        if row.question.labels or chance.random() < 0.5:
            return None
        own = Reference((row.place.item.key,))
        conditions = [
            place.expressions["when"] for place in self.outline.places if ("when", row.place) in place.needs
        ]
        calls = [node for tree in conditions for node in nodes_in(tree) if isinstance(node, Call)]
        named = [
            one.value
            for call in calls
            if own in call.arguments
            for one in call.arguments
            if isinstance(one, Literal)
        ]
        outcomes = [row.accept(row.question.load(value)) for value in _values_near(named, row)]
        accepted = [outcome for outcome in outcomes if isinstance(outcome, Value)]
        return chance.choice(accepted) if accepted else None


def longest_truths(spec: JourneySpec, seed: str, today: date) -> Truths:
    """Returns the longest of several made-up walks, since a screening question can end one at once."""
    return max(
        (Truths(spec, None, f"{seed} {walk}", today) for walk in range(_WALKS)), key=lambda one: len(one.rows)
    )


def acceptable_values(row: Row, chance: Random) -> Iterator[Value]:
    """Yields made-up values that pass the row's limits, filter and check. There may be none."""
    question, check = row.question, row.place.expressions.get("check")
    hints = [*_values_near(_named_in(check, row), row)] if check else []
    for draw in range(_DRAWS):
        # A sample is more lifelike, so the hints wait until some of those have failed.
        given = chance.choice(hints) if hints and draw >= 10 and draw % 2 else question.sample(chance)
        if isinstance(outcome := row.accept(question.load(given)), Value):
            yield outcome


def _named_in(check: Node, row: Row) -> list[Any]:
    """Returns the check's literals, the answers that it refers to, and for a date, today."""
    named = [node.value for node in nodes_in(check) if isinstance(node, Literal)]
    named += [row.frame.value_of(node) for node in nodes_in(check) if isinstance(node, Reference)]
    return [*named, row.frame.today.isoformat()] if row.question.value_type.kind is Kind.DATE else named


def _values_near(named: list[Any], row: Row) -> Iterator[Any]:
    """Yields those values and their neighbours, as the row's question might take them."""
    kind = row.question.value_type.kind
    for value in named:
        if isinstance(value, Decimal) and kind is Kind.NUMBER:
            yield from (simplest(value + step) for step in (-1, 0, 1))
        elif isinstance(value, Decimal) and kind is Kind.DATE and 0 < value < 150:  # Likely an age.
            yield (row.frame.today - timedelta(days=366 * (int(value) + 1))).isoformat()
        elif isinstance(value, str) and kind is Kind.DATE:
            yield from _days_around(value)
        elif isinstance(value, str | bool):
            yield value


def _days_around(text: str) -> list[str]:
    try:
        return [(date.fromisoformat(text) + timedelta(days)).isoformat() for days in (-1, 0, 1)]
    except (ValueError, OverflowError):
        return []
