"""An email address."""

import re

from django.utils.translation import gettext as _

from .addresses import read_domain, stray_word, written_out
from .outcomes import Unclear, Value
from .speech import Mention, ask_instead, ask_which, either, excerpt, meant

_BRACKETED_AT = re.compile(r" ?[\[({]at[\])}] ?", re.IGNORECASE)
_SPOKEN_AT = re.compile(r"(\S+) (?:at|arroba) (?=[\w-]+\.\w)", re.IGNORECASE)
_NOT_A_NAME = {"me", "us", "is", "it's", "its", "i'm", "we're", "are", "am", "work", "look", "out"}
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


def read(text: str) -> Value | Unclear:
    text = _BRACKETED_AT.sub("@", written_out(text))
    if "@" not in text:
        text = _SPOKEN_AT.sub(lambda at: at[0] if at[1].lower() in _NOT_A_NAME else f"{at[1]}@", text)
    text = re.sub(r" @ ?|@ ", "@", text)
    found: list[Mention[str]] = []
    for token in _TOKEN.finditer(text):
        if "@" not in token[0]:
            continue
        candidate = _unwrap(token[0])
        address = _read_address(candidate)
        if isinstance(address, Unclear):
            return address
        if doubt := _ask_about_name(text[: token.start()], address):
            return doubt
        found.append(Mention(address, token.start(), token.start() + len(candidate)))
    if not found:
        return Unclear("no_at", _("What is the full email address, with its @, such as name@example.com?"))
    addresses = meant(text, found)
    if not addresses:
        return ask_instead(found[0].value)
    return Value(addresses[0]) if len({one.lower() for one in addresses}) == 1 else ask_which(addresses)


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
    if provider := _MISTYPED_PROVIDERS.get(domain):
        question = _("You wrote %(typed)s. Did you mean %(likely)s?")
        return Unclear("typo", question % {"typed": domain, "likely": f"{name}@{provider}"})
    try:
        return validate_email(candidate, check_deliverability=False, test_environment=True).normalized
    except EmailNotValidError:
        return invalid


def _ask_about_name(before: str, address: str) -> Unclear | None:
    name = address.partition("@")[0]
    comma = re.search(r"(?:^| )([\w.-]{1,40}),$", before)
    word = stray_word(comma[1] + " " if comma else before)
    # In "Ana Ruiz ana@…" the words before the address are its owner.
    if not word or any(part.lower() in name.lower() for part in before.split()[-2:] if len(part) > 1):
        return None
    readings = either([f"{word}{name}@", f"{word}.{name}@", address])
    return Unclear("space_in_name", _("Is it %(readings)s?") % {"readings": readings})
