"""Results as lines of a table, so that each can be printed as soon as its interviews end."""

from collections.abc import Sequence
from decimal import Decimal

from chat.interview.evaluation.marking import Result

_WIDTHS = {
    "Right": 5,
    "Wrong": 5,
    "Missing": 7,
    "Asked twice": 11,
    "Inputs": 6,
    "Per answer": 10,
    "Follow-ups": 10,
    "Model calls": 11,
    "Guided steps": 12,
    "Tokens": 9,
    "Cost": 8,
}


def heading() -> str:
    return _line("Respondent", list(_WIDTHS), "Ending")


def row(name: str, results: Sequence[Result]) -> str:
    """Returns the line for one respondent's interviews."""
    return _line(name, _figures(results), results[0].ending if len(results) == 1 else _finished(results))


def total(results: Sequence[Result]) -> str:
    return _line("Total", _figures(results), _finished(results))


def _finished(results: Sequence[Result]) -> str:
    return f"{sum(result.ending == 'finished' for result in results)} of {len(results)} finished"


def _figures(results: Sequence[Result]) -> list[str]:
    def count(name: str) -> int:
        return sum(getattr(result, name) for result in results)

    answers, costs = count("right") + count("wrong") + count("missing"), [result.cost for result in results]
    return [
        *(f"{count(name):,}" for name in ("right", "wrong", "missing", "asked_twice", "inputs")),
        f"{(count('inputs') - count('follow_up_inputs')) / answers:.2f}" if answers else "-",
        *(f"{count(name):,}" for name in ("follow_ups", "model_calls", "guided_steps", "tokens")),
        "unpriced" if None in costs else f"${sum(filter(None, costs), Decimal(0)):.4f}",
    ]


def _line(name: str, cells: Sequence[str], ending: str) -> str:
    return "  ".join([name.ljust(15), *map(str.rjust, cells, _WIDTHS.values()), ending])
