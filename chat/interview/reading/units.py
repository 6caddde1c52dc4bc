"""Units of time, weight and length, and the periods that an amount can be for."""

from decimal import Decimal

from .text import fold
from .vocabulary import glossary

# Each unit's size in the first of its kind.
_KINDS = [
    {"day": "1", "minute": "0.000694444444", "hour": "0.041666666667", "week": "7", "fortnight": "14"}
    | {"month": "30.416666666667", "quarter": "91.25", "year": "365"},
    {"gram": "1", "kilogram": "1000", "ounce": "28.3495", "pound": "453.592", "stone": "6350.29"}
    | {"milligram": "0.001", "microgram": "0.000001"},
    {"metre": "1", "centimetre": "0.01", "kilometre": "1000", "inch": "0.0254", "foot": "0.3048"}
    | {"mile": "1609.34"},
]
# An hour's pay makes no set amount a month, so it is not here.
TIMES_A_YEAR = {"day": 365, "week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}


def unit_in(text: str) -> str:
    """Returns the first unit that the text names, if any."""
    return next((unit for unit, _match in glossary("units").find(fold(text))), "")


def convert(amount: Decimal, unit: str, wanted: str) -> Decimal | None:
    """Returns the amount in the wanted unit, or None if the two measure different things."""
    sizes = next((sizes for sizes in _KINDS if unit in sizes and wanted in sizes), None)
    return amount * Decimal(sizes[unit]) / Decimal(sizes[wanted]) if sizes else None
