"""An MCP server as an agent's author declares it."""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from chat.engine.agents.agent import Context
from chat.engine.core.tools import ToolSource


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)  # Its address and headers can hold secrets.
class MCPServer(ToolSource):
    """The tools of one server, reached at a `url` over Streamable HTTP or started by a `command`.

    Each needs the person's approval, whatever the server says of it, unless `needs_approval` is False or is a
    function that returns False for the server's name for that tool.
    """

    url: str = ""
    command: Sequence[str] = ()
    only: Collection[str] | None = None  # By the server's own names.
    prefix: str = ""
    needs_approval: bool | Callable[[str], bool] = True
    headers: Mapping[str, str] | Callable[[Context], Mapping[str, str]] | None = None
    env: Mapping[str, str] | None = None
    timeout: float = 60

    def __post_init__(self) -> None:
        if bool(self.url) == bool(self.command):
            raise ValueError("MCPServer needs a url or a command, and not both.")
        if self.url and not re.match(r"https?://", self.url):
            raise ValueError("MCPServer's url must begin with http:// or https://.")
        if isinstance(self.command, str) or isinstance(self.only, str):
            raise ValueError("MCPServer's command and only must be lists, not strings.")
        if self.headers if self.command else self.env:
            raise ValueError("MCPServer takes headers with a url, and env with a command.")
        if not re.fullmatch(r"[a-zA-Z0-9_-]{0,32}", self.prefix):
            raise ValueError("MCPServer's prefix must be up to 32 letters, digits, '_' or '-'.")

    @cached_property
    def id(self) -> str:
        """A hash of whatever decides which tools it gives. When it changes, conversations list them again."""
        only = None if self.only is None else sorted(self.only)
        facts = [self.url, [str(word) for word in self.command], self.prefix, only]
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def asks_before(self, remote_name: str) -> bool:
        return bool(
            self.needs_approval(remote_name) if callable(self.needs_approval) else self.needs_approval
        )

    def headers_for(self, context: Context) -> dict[str, str]:
        return dict(self.headers(context) if callable(self.headers) else self.headers or {})
