"""A telephone number. The library is imported on first use, since most journeys ask for none."""

import re

from django.utils.translation import gettext as _

from .outcomes import Unclear, Value
from .speech import ask_which
from .text import narrow


def read(text: str, country: str) -> Value | Unclear:
    """Returns it in E.164. Without a `country`, it must have its own country code."""
    from phonenumbers import Leniency, PhoneNumberFormat, PhoneNumberMatcher, format_number

    text = narrow(text)
    if not country:
        text = re.sub(r"(?<![\d+])(?<!\d[ .-])00 ?(?=[1-9])", "+", text, count=1)
    matches = [match.number for match in PhoneNumberMatcher(text, country or None, leniency=Leniency.VALID)]
    if any(number.extension for number in matches):
        return Unclear("extension", _("Please give the number without its extension."))
    numbers = list(dict.fromkeys(format_number(number, PhoneNumberFormat.E164) for number in matches))
    if len(numbers) > 1:
        return ask_which([*map(show, numbers)])
    if numbers:
        return Value(numbers[0])
    if not country and "+" not in text:
        return Unclear("no_country", _("Please give the number with its country code, such as +1 or +44."))
    return Unclear("no_phone", _("That is not a valid phone number. Could you check its digits?"))


def show(value: str) -> str:
    from phonenumbers import PhoneNumberFormat, format_number, parse

    return format_number(parse(value), PhoneNumberFormat.INTERNATIONAL)


def is_a_country(code: str) -> bool:
    from phonenumbers import SUPPORTED_REGIONS

    return code in SUPPORTED_REGIONS
