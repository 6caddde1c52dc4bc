"""Checks an address that is to be mailed."""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.encoding import punycode

MAX_ADDRESS_LENGTH = 254  # RFC 5321.


def is_an_address(text: str) -> bool:
    try:
        validate_email(text)
        punycode(text.rpartition("@")[2])
    except (ValidationError, UnicodeError):
        return False
    # Quotes, brackets and encoded words would give one mailbox any number of spellings.
    return len(text) <= MAX_ADDRESS_LENGTH and not any(mark in text for mark in ('"', "[", "=?"))
