"""A POST to an address that staff typed, which must not reach into the server's own network."""

import ipaddress
import re
import socket
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.utils.http import parse_http_date_safe

from chat.conf import setting
from chat.interview.text import whole_number

TIMEOUT_SECONDS = 15
_LONGEST_RETRY_AFTER = 24 * 3600
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class PostResult(NamedTuple):
    status_code: int | None
    problem: str = ""
    retry_after: int = 0  # In seconds.
    error_name: str = ""  # The body of a refusal, if it is a name such as `channel_not_found`.


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        # Some IPv6 addresses are a way to write an IPv4 one.
        inner = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in _NAT64 else None
        if inner := inner or parsed.ipv4_mapped or parsed.sixtofour:
            return is_public(str(inner))
        if parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved


async def post(url: str, body: str, headers: Mapping[str, str], *, reads_error: bool = False) -> PostResult:
    import aiohttp  # Slow to import, and most processes send no webhooks.

    refused: list[str] = []

    def open_socket(info: Any) -> socket.socket:
        # At the moment of connecting, since a name can resolve differently from one look-up to the next.
        family, kind, protocol, _, (address, *_) = info
        if not setting("JOURNEY_ALLOW_PRIVATE_WEBHOOKS") and not is_public(address):
            refused.append(address)
            raise OSError("A private address")
        return socket.socket(family, kind, protocol)

    connector = aiohttp.TCPConnector(socket_factory=open_socket)
    headers = {"Content-Type": "application/json", "User-Agent": "Journey", **headers}
    try:
        async with (
            aiohttp.ClientSession(
                connector=connector, timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS)
            ) as session,
            session.post(url, data=body.encode(), headers=headers, allow_redirects=False) as response,
        ):
            status, retry_after = response.status, response.headers.get("Retry-After", "")
            reply = await response.content.read(100) if reads_error and status >= 400 else b""
    except TimeoutError:
        return PostResult(None, f"No answer within {TIMEOUT_SECONDS} seconds.")
    except (aiohttp.ClientError, OSError, ValueError) as error:
        if refused:
            return PostResult(
                None, f"{refused[0]} is a private address. JOURNEY_ALLOW_PRIVATE_WEBHOOKS allows those."
            )
        # Errors can quote the whole address, which may be a secret.
        quotes_url = isinstance(error, aiohttp.InvalidURL | aiohttp.ClientResponseError)
        detail = "The address or the reply is malformed." if quotes_url else _without_urls(str(error))
        return PostResult(None, ascii(f"{type(error).__name__}: {detail}")[1:-1][:300])
    if 200 <= status < 300:
        return PostResult(status)
    problem = "Redirects are not followed." if 300 <= status < 400 else "It was not accepted."
    name = reply.strip().decode() if re.fullmatch(rb"[a-z_]{1,50}", reply.strip()) else ""
    problem = f"It was not accepted: {name}." if name else problem
    return PostResult(status, problem, _seconds_to_wait(retry_after.strip()), name)


def _without_urls(text: str) -> str:
    return re.sub(r"https?://\S+", "the address", text)


def _seconds_to_wait(retry_after: str) -> int:
    """Reads a Retry-After header, which is a number of seconds or a date. Anything else is 0."""
    moment = parse_http_date_safe(retry_after)
    seconds = moment - int(time.time()) if moment else whole_number(retry_after) or 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)
