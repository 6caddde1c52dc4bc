"""A web address."""

import re

from django.utils.translation import gettext as _

from .addresses import read_domain, stray_word, written_out
from .outcomes import Unclear, Value
from .speech import Mention, ask_instead, ask_which, excerpt, meant

_MISTYPED_SCHEME = re.compile(r"\bh?t{1,3}p(s?)(?:[:;] ?[/\\]{1,3}|//) ?(?:https?://)?", re.IGNORECASE)
_TOKEN = re.compile(r"[^\s<>\"“”«»`]+")
_PARTS = re.compile(r"(?:(https?)://|//)?([^/?#]*)(.*)", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?://|\\)|(javascript|data|vbscript|file|tel|about):", re.I)
_LABEL = re.compile(r"^(?:web ?site|site|web|url|link):(?!/)", re.IGNORECASE)


def read(text: str) -> Value | Unclear:
    text = _MISTYPED_SCHEME.sub(lambda match: f"http{match[1].lower()}://", written_out(text))
    text = re.sub(r"\[[^\[\]]{0,200}\]\((?=http)", "(", _LABEL.sub("", text))
    text = re.sub(r"(\.[a-z]{2,6})[,;](?=[\w-]+\.[a-z]|http)", r"\1, ", text) if "?" not in text else text
    found: list[Mention[str]] = []
    doubts: list[Unclear] = []
    for token in _TOKEN.finditer(text):
        candidate = _unwrap(token[0])
        if not re.search(r"\w\.+[\w-]|://", candidate) and not _OTHER_SCHEME.match(candidate):
            continue
        address = _read_address(candidate)
        start = token.start() + token[0].index(candidate)
        if isinstance(address, Unclear):
            doubts.append(address)
        else:
            found.append(Mention(address, start, start + len(candidate)))
    if not found:
        question = _("What is the full address, with its ending such as .com?")
        return doubts[0] if doubts else Unclear("no_domain", question)
    addresses = meant(text, found)
    if not addresses:
        return ask_instead(found[0].value)
    if len({re.sub(r"^https?://(www\.)?|/$", "", address) for address in addresses}) > 1:
        return ask_which(addresses)
    return _ask_about_space(text, found[0]) or Value(addresses[0])


def _unwrap(token: str) -> str:
    """The token without the brackets, quotes, emoji and punctuation of the sentence around it."""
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
    if re.match(r"(?:ww|w{4,})\..+\.", domain):
        question = _("You wrote %(typed)s. Did you mean %(likely)s?")
        return Unclear("typo", question % {"typed": domain, "likely": "www." + domain.partition(".")[2]})
    return f"{(scheme or 'https').lower()}://{domain}{colon}{port}{rest}"


def _ask_about_space(text: str, first: Mention[str]) -> Unclear | None:
    """Catches "blue fern.com", which is likelier to be one name than a sentence."""
    typed, before = text[first.start : first.end], text[: first.start]
    word = stray_word(before)
    if not word or re.match(r"https?:|www\.", typed, re.IGNORECASE) or word.lower() in typed.lower():
        return None
    question = _("An address can't have a space. Is it %(joined)s or %(alone)s?")
    return Unclear("space_in_name", question % {"joined": excerpt(word + typed), "alone": excerpt(typed)})
