"""The words for a least and a most, which several types have."""

from collections.abc import Callable, Iterator
from typing import Any

from django.utils.translation import gettext as _


def is_outside(value: Any, least: Any, most: Any) -> bool:
    return (least is not None and value < least) or (most is not None and value > most)


def amount_limits(least: Any, most: Any, show: Callable[[Any], str]) -> str:
    wordings = (
        _("It must be from %(least)s to %(most)s."),
        _("It must be at least %(least)s."),
        _("It must be no more than %(most)s."),
    )
    return in_words(least, most, show, wordings)


def time_limits(earliest: Any, latest: Any, show: Callable[[Any], str]) -> str:
    wordings = (
        _("It must be from %(least)s to %(most)s."),
        _("It must be %(least)s or later."),
        _("It must be %(most)s or earlier."),
    )
    return in_words(earliest, latest, show, wordings)


def in_words(least: Any, most: Any, show: Callable[[Any], str], wordings: tuple[str, str, str]) -> str:
    """Fills in the wording for both limits, for a least alone, or for a most alone."""
    ends = {name: show(end) for name, end in [("least", least), ("most", most)] if end is not None}
    if not ends:
        return ""
    both, only_least, only_most = wordings
    return (both if len(ends) == 2 else only_least if "least" in ends else only_most) % ends


def crossed_limits(field: str, least: Any, most: Any) -> Iterator[tuple[str, str]]:
    if least is not None and most is not None and least > most:
        yield field, _("This is below the least, so no answer could meet both.")
