"""An email address."""

import re

from django.utils.translation import gettext as _

from .addresses import read_domain, stray_word, written_out
from .outcomes import Found, Reading, Unclear
from .speech import excerpt
from .text import fold
from .vocabulary import own_phrases, pattern

_BRACKETED_AT = r"(?i) ?[\[({]<addresses.at>[\])}] ?"
_SPOKEN_AT = r"(?i)(\S+) <addresses.at> (?=[\w-]+\.\w)"
_TOKEN = re.compile(r"[^\s<>()\[\]\"“”«»,;:]+")
_MISTYPED_PROVIDERS = {
    typo: provider
    for provider, typos in {
        "gmail.com": "gmial.com gmai.com gamil.com gnail.com gmal.com gmaill.com gmail.co gmail.cm gmail.om",
        "hotmail.com": "hotmial.com hotmal.com hotmai.com hotmail.co",
        "outlook.com": "outlok.com outloook.com",
        "yahoo.com": "yaho.com yahooo.com",
    }.items()
    for typo in typos.split()
}


def read(text: str) -> Found:
    text = pattern(_BRACKETED_AT).sub("@", written_out(text))
    if "@" not in text:
        not_names = own_phrases("text.pronouns", "text.sentence_words", "text.verbs", "text.prepositions")
        text = pattern(_SPOKEN_AT).sub(lambda at: at[0] if fold(at[1]) in not_names else f"{at[1]}@", text)
    # In "Ana Ruiz <ana@…>" the words before the address are its owner.
    text = re.sub(r"^[^<>@]*<(?=[^<> ]+>$)|\bmailto:", "", re.sub(r" @ ?|@ ", "@", text))
    readings: list[Reading] = []
    doubt = Unclear("no_at", _("What is the full email address, with its @, such as name@example.com?"))
    for token in _TOKEN.finditer(text):
        if "@" not in token[0]:
            continue
        candidate = _unwrap(token[0])
        address = _read_address(candidate)
        if isinstance(address, Unclear):
            doubt = address
        else:
            start = token.start() + token[0].index(candidate)
            readings += _readings(address, text, start, start + len(candidate))
    return readings or doubt


def _readings(address: str, text: str, start: int, end: int) -> list[Reading]:
    name, _at, domain = address.partition("@")
    likelier = []
    if provider := _MISTYPED_PROVIDERS.get(domain):
        likelier = [f"{name}@{provider}"]
    elif (word := stray_word(text[:start])) and word.islower():
        joined = [_read_address(f"{word}{joiner}{address}") for joiner in (".", "")]
        likelier, start = [one for one in joined if isinstance(one, str)], 0
    return [Reading.at(one, text, start, end, is_sure=not likelier) for one in [*likelier, address]]


def _unwrap(token: str) -> str:
    token = token.lstrip("'‘*`")
    token = token.partition("?")[0] if "@" in token.partition("?")[0] else token
    while not (token[-1].isalnum() or token[-1] == "@"):
        token = token[:-1]
    while not (token[0].isascii() or token[0].isalnum()):
        token = token[1:]
    return token


def _read_address(candidate: str) -> str | Unclear:
    from email_validator import EmailNotValidError, validate_email

    question = _("“%(typed)s” isn't a valid email address. Could you check it?")
    invalid = Unclear("bad_email", question % {"typed": excerpt(candidate)})
    name, _at, host = candidate.partition("@")
    # A slash is legal in a name, but is far likelier to be part of a link.
    if not name or not host or "@" in host or "/" in name or len(candidate) > 254:
        return invalid
    domain = read_domain(host)
    if isinstance(domain, Unclear):
        return domain
    try:
        return validate_email(candidate, check_deliverability=False, test_environment=True).normalized
    except EmailNotValidError:
        return invalid
