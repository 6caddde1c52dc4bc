"""Loads the model-labelled answers in corpus/, one file per question type.

A line is `typed => expected`. Expected is `?` for any question, `?cause` for one kind, `skipped`,
`unknown`, a value that is stored, or `~` and the value that is offered first. Money is `5000 USD`,
`1000..5000` or `..1000 EUR`. Picks are labels joined by ` | `, with `+` before the person's own words.
`@one`, `@many` or `@closed` (one, with Other off) sets the options for the lines below it.
"""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from chat.interview.reading.outcomes import NoValue, Unclear, Unsure, Value
from tests.interview.reading.questions import hear, likeliest

TODAY = date(2027, 6, 16)  # A Wednesday.


@dataclass
class Sample:
    type: str
    typed: str
    expected: str
    options: list
    mode: str

    def hear(self, typed=None):
        return hear(
            self.typed if typed is None else typed,
            self.type,
            options=self.options,
            multi=self.mode == "@many",
            allow_other=self.mode != "@closed",
            today=TODAY,
        )

    def outcome(self):
        """What the parser made of it, with a question reduced to its cause."""
        outcome = self.hear()
        if isinstance(outcome, Unsure):
            return "~", likeliest(outcome)
        if isinstance(outcome, Unclear):
            return "?" if self.expected == "?" else f"?{outcome.cause}"
        return outcome

    def expected_outcome(self):
        if self.expected.startswith("?"):
            return self.expected
        if self.expected in ("skipped", "unknown"):
            return NoValue(self.expected)
        if self.expected.startswith("~"):
            return "~", Value(self._value(self.expected[1:]))
        return Value(self._value(self.expected))

    def _value(self, written):
        if self.type in ("number", "yes_no"):
            return json.loads(written)
        if self.type == "money":
            amount, _, currency = written.partition(" ")
            low, is_range, high = amount.partition("..")
            ends = {"min": low or None, "max": high or None} if is_range else {"amount": amount}
            return ends | {"currency": currency or None}
        if self.type == "choice":
            picks = [{"other": pick[1:]} if pick[0] == "+" else pick for pick in written.split(" | ")]
            return picks if self.mode == "@many" else picks[0]
        return written


def load(path):
    mode, options = "@one", []
    for line in path.read_text(encoding="utf-8").splitlines():
        if " => " in line:
            typed, _, expected = line.rpartition(" => ")
            yield Sample(path.stem, typed, expected, options, mode)
        elif line:
            mode, _, labels = line.partition(" ")
            assert mode in ("@one", "@many", "@closed"), f"{path.name}: {line}"
            options = labels.split(" | ") if labels else []


SAMPLES = [sample for path in sorted(Path(__file__).with_name("corpus").iterdir()) for sample in load(path)]
