"""How typed answers are read: stored right, offered, asked again, or stored wrong.

    .venv/bin/python -m benchmarks.typed_answers CASES.jsonl [--language en] [--without SOURCE] [--show]

Each line of the file is a case. docs/reference/typed-answers.md has its keys.
It exits with 1 if more than 0.5% are stored wrong.
"""

import argparse
import json
import os
import sys
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal
from pathlib import Path
from unittest import mock

import django

COLUMNS = ["Right", "Offered first", "Offered later", "Offered wrongly", "Asked", "Wrong"]
MOST_WRONG = 0.005


def comparable(value, kind):
    """Takes no notice of letter case, of a closing full stop, or of how a number or a scheme is written."""
    if isinstance(value, dict):
        ends = {
            name: end for name, end in value.items() if name in ("amount", "min", "max") and end is not None
        }
        rest = {name: comparable(part, kind) for name, part in value.items() if name in ("currency", "other")}
        return rest | {name: Decimal(str(end)) for name, end in ends.items()}
    if isinstance(value, list):
        return sorted((comparable(one, kind) for one in value), key=str)
    if isinstance(value, str):
        return (value.removeprefix("https://") if kind == "url" else value).casefold().rstrip(".!/")
    return value


def right_values(case):
    """Returns the values that would be right. With none, the right thing is to store nothing."""
    expect = case["expect"]
    if isinstance(expect, dict) and expect.keys() & {"ask", "any_of"}:
        return expect.get("any_of", [])
    return [expect]


def play(case):
    """Types the case's words at its question, in its language. Returns what is stored and what is offered."""
    from django.utils import timezone, translation

    from chat.interview.interviewer.events import Sent, TurnBegan
    from chat.interview.interviewer.policy import next_action
    from chat.interview.interviewer.state import State
    from tests.support.sheets import journey, sheet

    settings = {name: case[name] for name in ("options", "multi") if name in case}
    # In a case that expects a question, "question" is a sample of that, and not what was asked.
    asked = case.get("question") if "source" in case else None
    key = case.get("key", "it")
    question = {
        "key": key,
        "type": case["type"],
        "question": asked or "It?",
        "required": case["expect"] is not None,
        **settings,
    }
    today = date.fromisoformat(case["today"]) if "today" in case else date.today()
    with (
        mock.patch.object(timezone, "localdate", return_value=today),
        translation.override(case.get("language", "en")),
    ):
        action = next_action(
            State(sheet=sheet(journey(question)), open=key), TurnBegan([Sent(case["typed"])])
        )
    offered = [
        change.value for offer in action.state.offers for one in offer.buttons for change in one.changes
    ]
    return [change.value for change in action.changes], offered


def mark(case):
    (stored, offered), kind = play(case), case["type"]
    right = [comparable(value, kind) for value in right_values(case)]
    fits = [comparable(value, kind) in right for value in stored or offered]
    if stored:
        return "Right" if fits[0] else "Wrong", stored
    if not right:
        return "Right", offered
    if not offered:
        return "Asked", offered
    return "Offered first" if fits[0] else "Offered later" if any(fits) else "Offered wrongly", offered


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--language", help="Only the cases in this language.")
    parser.add_argument("--without", help="Leave out the cases from this source.")
    parser.add_argument("--show", action="store_true", help="List each that is not right or offered first.")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    counts = defaultdict(Counter)
    for case in map(json.loads, filter(str.strip, options.cases.read_text(encoding="utf-8").splitlines())):
        if (
            options.language not in (None, case.get("language", "en"))
            or case.get("source", "") == options.without
        ):
            continue
        result, values = mark(case)
        counts[case["type"]][result] += 1
        if options.show and result not in COLUMNS[:2]:
            print(f"{result}: {case['typed']!r} gave {values}, for {case['expect']!r}")
    if not counts:
        sys.exit("No case was left to play.")
    total = sum(counts.values(), Counter())
    print(f"| Type | Cases | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 2)}")
    for kind, marks in [*sorted(counts.items()), ("All", total)]:
        print(f"| {kind} | {marks.total()} | {' | '.join(str(marks[column]) for column in COLUMNS)} |")
    good, wrong = (total["Right"] + total["Offered first"]) / total.total(), total["Wrong"] / total.total()
    print(f"\nRight at once or by the first reading offered: {good:.1%}. Stored wrong: {wrong:.1%}.")
    sys.exit(wrong > MOST_WRONG)


if __name__ == "__main__":
    main()
