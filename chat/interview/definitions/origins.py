"""The sites that may embed a journey. Each is an origin, such as https://clinic.example."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from pydantic import AfterValidator, Field

MAX_EMBEDDING_SITES = 20
_USUAL_PORTS = {"http": 80, "https": 443}
# Origins go into a Content-Security-Policy, which has no way to quote, and no form for an IPv6 address.
_HOST = re.compile(r"(?=.{1,253}$)[a-z0-9-]+(\.[a-z0-9-]+)*")


def origin_of(address: str) -> str:
    """Returns a web address's origin as a browser writes it, or raises `ValueError`."""
    try:
        parts = urlsplit(address.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise _not_a_site(address) from None
    if parts.scheme not in _USUAL_PORTS or "@" in parts.netloc or not _HOST.fullmatch(host):
        raise _not_a_site(address)
    return f"{parts.scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}")


def _whole_site(address: str) -> str:
    """Refuses one page's address, since its author may think that it allows only that page."""
    origin, parts = origin_of(address), urlsplit(address.strip())
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError(_("Name the whole site, with no page: %(origin)s.") % {"origin": origin})
    return origin


def _not_a_site(address: str) -> ValueError:
    problem = _("“%(text)s” is not a website’s address, such as https://clinic.example.")
    return ValueError(problem % {"text": address[:100]})


Origins = Annotated[
    list[Annotated[str, AfterValidator(_whole_site)]],
    Field(max_length=MAX_EMBEDDING_SITES),
    AfterValidator(lambda origins: list(dict.fromkeys(origins))),
]
