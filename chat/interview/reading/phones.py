"""A telephone number. The library is imported on first use, since most journeys ask for none."""

import re

from django.utils.translation import gettext as _

from .outcomes import Found, Reading, Unclear
from .text import narrow


def read(text: str, country: str) -> Found:
    """Finds each number, in E.164. Without a `country`, it must have its own country code."""
    from phonenumbers import Leniency, PhoneNumberFormat, PhoneNumberMatcher, format_number

    text = narrow(text)
    if not country:
        text = re.sub(r"(?<![\d+])(?<!\d[ .-])00 ?(?=[1-9])", "+", text, count=1)
    matches = list(PhoneNumberMatcher(text, country or None, leniency=Leniency.VALID))
    if matches:
        # An extension cannot be stored, so the number without it is only offered.
        return [
            Reading.at(
                format_number(match.number, PhoneNumberFormat.E164),
                text,
                match.start,
                match.end,
                is_sure=not match.number.extension,
            )
            for match in matches
        ]
    if not country and "+" not in text:
        return Unclear("no_country", _("Please give the number with its country code, such as +1 or +44."))
    return Unclear("no_phone", _("That is not a valid phone number. Could you check its digits?"))


def show(value: str) -> str:
    from phonenumbers import PhoneNumberFormat, format_number, parse

    return format_number(parse(value), PhoneNumberFormat.INTERNATIONAL)


def examples(country: str) -> list[str]:
    """Returns the library's examples of a landline and a mobile in that country, in E.164."""
    from phonenumbers import PhoneNumberFormat, PhoneNumberType, example_number_for_type, format_number

    kinds = (PhoneNumberType.FIXED_LINE, PhoneNumberType.MOBILE)
    numbers = [example_number_for_type(country, kind) for kind in kinds]
    return [format_number(number, PhoneNumberFormat.E164) for number in numbers if number]


def is_a_country(code: str) -> bool:
    from phonenumbers import SUPPORTED_REGIONS

    return code in SUPPORTED_REGIONS
