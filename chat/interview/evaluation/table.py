"""Results as lines of a table, so that each can be printed as soon as its interview ends."""

from collections.abc import Sequence
from decimal import Decimal

from chat.interview.evaluation.marking import Result

_COUNTS = ("right", "wrong", "missing", "repeated", "turns", "model_calls", "guided_steps", "tokens")
_HEADINGS = [*(name.replace("_", " ").capitalize() for name in _COUNTS), "Cost"]


def heading() -> str:
    return _line("Respondent", _HEADINGS, "Ending")


def row(result: Result) -> str:
    return _line(result.name, _figures([result]), result.ending)


def total(results: Sequence[Result]) -> str:
    finished = sum(result.ending == "finished" for result in results)
    return _line("Total", _figures(results), f"{finished} of {len(results)} finished")


def _figures(results: Sequence[Result]) -> list[str]:
    counts = [f"{sum(getattr(result, name) for result in results):,}" for name in _COUNTS]
    costs = [result.cost for result in results]
    return [*counts, "unpriced" if None in costs else f"${sum(filter(None, costs), Decimal(0)):.4f}"]


def _line(name: str, cells: Sequence[str], ending: str) -> str:
    widths = [*(len(heading) for heading in _HEADINGS[:-2]), 9, 8]
    return "  ".join([name.ljust(15), *map(str.rjust, cells, widths), ending])
