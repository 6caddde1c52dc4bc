"""A web address."""

import re

from django.utils.translation import gettext as _

from .addresses import read_domain, stray_word, written_out
from .outcomes import Found, Reading, Unclear
from .speech import excerpt

_MISTYPED_SCHEME = re.compile(r"\bh?t{1,3}p(s?)(?:[:;] ?[/\\]{1,3}|//) ?(?:https?://)?", re.IGNORECASE)
_TOKEN = re.compile(r"[^\s<>\"“”«»`]+")
_PARTS = re.compile(r"(?:(https?)://|//)?([^/?#]*)(.*)", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?://|\\)|(javascript|data|vbscript|file|tel|about):", re.I)


def read(text: str) -> Found:
    text = _MISTYPED_SCHEME.sub(lambda match: f"http{match[1].lower()}://", written_out(text))
    text = re.sub(r"\[[^\[\]]{0,200}\]\((?=http)", "(", text)
    text = re.sub(r"(?<=[^\s/=])(?=https?://)", " ", text) if not text.startswith("http") else text
    text = re.sub(r"(\.[a-z]{2,6})[,;](?=[\w-]+\.[a-z]|http)", r"\1, ", text) if "?" not in text else text
    readings: list[Reading] = []
    doubts: list[Unclear] = []
    for token in _TOKEN.finditer(text):
        candidate = _unwrap(token[0])
        if not re.search(r"\w\.+[\w-]|://", candidate) and not _OTHER_SCHEME.match(candidate):
            continue
        address = _read_address(candidate)
        if isinstance(address, Unclear):
            doubts.append(address)
        else:
            start = token.start() + token[0].index(candidate)
            readings += _readings(address, text, start, start + len(candidate))
    doubts.append(Unclear("no_domain", _("What is the full address, with its ending such as .com?")))
    return readings or doubts[0]


def _readings(address: str, text: str, start: int, end: int) -> list[Reading]:
    typed, likelier = text[start:end], re.sub(r"(?<=//)(?:ww|w{4,})\.(?=[^/]+\.)", "www.", address, count=1)
    word = stray_word(text[:start])
    # "blue fern.com" is likelier to be one name than a sentence.
    if word.islower() and word not in typed and not re.match(r"(?i)https?:|www\.", typed):
        joined = _read_address(word + typed)
        likelier, start = (joined, 0) if isinstance(joined, str) else (likelier, start)
    addresses = list(dict.fromkeys([likelier, address]))
    return [Reading.at(one, text, start, end, is_sure=len(addresses) == 1) for one in addresses]


def _unwrap(token: str) -> str:
    """Returns the token without the brackets, quotes, emoji and punctuation of the sentence around it."""
    token = token.lstrip("([{'‘*_¿¡:")
    while token and not (token[-1].isalnum() or token[-1] in "/=-_%#&+~"):
        if token[-1] in ")]" and token.count("(") + token.count("[") >= token.count(")") + token.count("]"):
            break
        token = token[:-1]
    return token


def _read_address(candidate: str) -> str | Unclear:
    parts = _PARTS.fullmatch(candidate)
    assert parts is not None
    scheme, authority, rest = parts.groups()
    if not scheme and (other := _OTHER_SCHEME.match(candidate)):
        question = _("That starts with “%(scheme)s:”. What is the web address, starting with https://?")
        return Unclear("scheme", question % {"scheme": excerpt(other[1] or other[2])})
    login, at, host = authority.removeprefix("mailto:").rpartition("@")
    shown = {"host": excerpt(host)}
    if at and (scheme or ":" in login):
        question = _("That address has a login in it, which I won't keep. Is your site %(host)s?")
        return Unclear("credentials", question % shown)
    if at and login:
        return Unclear("email_not_url", _("That is an email address. Is your site %(host)s?") % shown)
    if at:
        return Unclear("no_domain", _("That looks like a handle. What is the full address of the page?"))
    name, colon, port = host.partition(":")
    if colon and not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 65536):
        return Unclear("bad_domain", _("“%(host)s” isn't a valid address. Could you check it?") % shown)
    domain = read_domain(name.removesuffix("."))
    if isinstance(domain, Unclear):
        return domain
    return f"{(scheme or 'https').lower()}://{domain}{colon}{port}{rest}"
