"""Takes the client's address and scheme from forwarded headers, but only when a trusted proxy sent them."""

import ipaddress
import logging
from typing import Any

from django.conf import settings

from journey.server.address import Application

logger = logging.getLogger(__name__)

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class ForwardedHeaders:
    def __init__(self, application: Application) -> None:
        self.application = application
        self.proxies = [ipaddress.ip_network(network) for network in settings.JOURNEY_TRUSTED_PROXIES]
        self.has_warned = False

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        hops, schemes = _values(scope, b"x-forwarded-for"), _values(scope, b"x-forwarded-proto")
        if (hops or schemes) and (peer := _parse((scope.get("client") or [""])[0])):
            if self._trusts(peer):
                scope = {**scope, "client": [str(self._client(peer, hops)), 0]}
                if schemes[-1:] == ["https"]:
                    scope["scheme"] = "https" if scope["type"] == "http" else "wss"
            elif not self.has_warned:
                self.has_warned = True
                logger.warning(
                    "Ignoring forwarded headers from %s. If that is your proxy, add it to "
                    "JOURNEY_TRUSTED_PROXIES.",
                    peer,
                )
        await self.application(scope, receive, send)

    def _client(self, address: Address, hops: list[str]) -> Address:
        """Returns the client's address: the last hop that is not a trusted proxy.

        Each proxy appends the address that it saw, so anything to the left of that hop could be forged.
        """
        for hop in reversed(hops):
            if not self._trusts(address) or (before := _parse(hop)) is None:
                break
            address = before
        return address

    def _trusts(self, address: Address) -> bool:
        return any(address in network for network in self.proxies)


def _values(scope: dict[str, Any], name: bytes) -> list[str]:
    lines = (value.decode("latin-1") for key, value in scope["headers"] if key == name)
    return [value.strip().lower() for line in lines for value in line.split(",")]


def _parse(text: str) -> Address | None:
    """Parses an IP address, without the port that some proxies add. Returns None if it is not valid."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
