"""Tries a question's `check` on a value, before it is stored."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from chat.interview.answers.frames import Frame, follow
from chat.interview.expressions.evaluation import holds
from chat.interview.expressions.syntax import Call, Node, Reference, nodes_in, references
from chat.interview.expressions.values import Pending

_TAKE_MISSING_VALUES = {"answered", "asked", "count", "sum", "average", "min", "max", "score", "text"}


def passes(check: Node, frame: Frame, key: str, operand: Any) -> bool:
    """Returns whether the check holds with that value for `key`.

    No answer could pass `{end} >= {start}` once the start was skipped, so such a part is left out.
    """
    if isinstance(check, Call) and check.name == "and":
        return all(passes(part, frame, key, operand) for part in check.arguments)
    trial = _Trial(frame, key, operand)
    ways = check.arguments if isinstance(check, Call) and check.name == "or" else [check]
    return all(_lacks_a_value(way, trial) for way in ways) or holds(check, trial) is not False


@dataclass
class _Trial:
    """The answers as they would be with one more."""

    frame: Frame
    key: str
    operand: Any

    @property
    def today(self) -> date:
        return self.frame.today

    def value_of(self, reference: Reference) -> Any:
        is_own = reference.steps[0] == self.key
        return follow(self.operand, reference) if is_own else self.frame.value_of(reference)

    def applies(self, reference: Reference) -> bool | Pending:
        return self.frame.applies(reference)


def _lacks_a_value(tree: Node, trial: _Trial) -> bool:
    calls = [node for node in nodes_in(tree) if isinstance(node, Call) and node.name in _TAKE_MISSING_VALUES]
    provided_for = {argument for call in calls for argument in call.arguments}
    needed = [reference for reference in references(tree) if reference not in provided_for]
    return any(trial.value_of(reference) is None for reference in needed)
