"""Turns what a person typed into a clean value, or into a question that names what is unclear."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from .outcomes import NoValue, Unclear, Value

__all__ = ["QUESTION_TYPES", "NoValue", "Unclear", "Value", "display", "parse"]

QUESTION_TYPES = ("text", "number", "money", "url", "email", "date", "yes_no", "choice")


def parse(
    typed: str,
    type: str,
    *,
    options: Sequence[str] = (),
    multi: bool = False,
    allow_other: bool = True,
    today: date | None = None,
) -> Value | NoValue | Unclear:
    text = typed.strip()
    low = text.casefold()
    labels = {label.casefold(): label for label in options}
    if not text:
        return Unclear("empty", _("That came through blank. What would you like to say?"))
    if low not in labels and low in ("skip", "pass", "n/a"):
        return NoValue("skipped")
    if low not in labels and low in ("dunno", "no idea", "not sure", "i don't know", "don't know"):
        return NoValue("unknown")
    if type == "text":
        return Value(text)
    if type == "choice":
        parts = [part.strip() for part in text.split(",")] if multi and low not in labels else [text]
        if allow_other or all(part.casefold() in labels for part in parts):
            picks = [labels.get(part.casefold(), {"other": part}) for part in parts]
            return Value(picks if multi else picks[0])
    if type == "yes_no" and low in ("yes", "no"):
        return Value(low == "yes")
    if type == "url" and re.fullmatch(r"(https?://)?[\w-]+\.\S+", text):
        return Value(text if "://" in text else f"https://{text}")
    if type == "email" and re.fullmatch(r"[^@\s]+@[\w-]+\.\S+", text):
        return Value(text)
    if type == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return Value(text)
    found = re.findall(r"(\d+)(k?)", low.replace(",", ""))
    amounts = [str(Decimal(digits) * (1000 if k else 1)) for digits, k in found]
    if type == "number" and len(amounts) == 1:
        return Value(int(amounts[0]))
    if type == "money" and 0 < len(amounts) < 3:
        currency = "USD" if "$" in text else None
        if len(amounts) == 2:
            return Value({"min": amounts[0], "max": amounts[1], "currency": currency})
        if "under" in low:
            return Value({"min": None, "max": amounts[0], "currency": currency})
        if "over" in low or "+" in low:
            return Value({"min": amounts[0], "max": None, "currency": currency})
        return Value({"amount": amounts[0], "currency": currency})
    return Unclear("unreadable", _("Could you put that another way?"))


def display(value: Any, type: str) -> str:
    if isinstance(value, list):
        return ", ".join(display(item, type) for item in value)
    if type == "yes_no":
        return _("Yes") if value else _("No")
    if type == "money":
        sign = "$" if value["currency"] == "USD" else ""
        shown = {k: f"{sign}{Decimal(v):,}" for k, v in value.items() if v and k != "currency"}
        if len(shown) == 2:
            return f"{shown['min']}–{shown['max']}"
        [(bound, amount)] = shown.items()
        return {"amount": "", "min": "Over ", "max": "Under "}[bound] + amount
    return str(value["other"] if isinstance(value, dict) else value)
