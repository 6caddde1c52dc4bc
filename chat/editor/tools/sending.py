"""The `http_post` tool, which is the agent's only way to reach another machine."""

import json
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field
from yarl import URL

from chat.agents import Context, Output, ToolError, tool
from chat.editor.access import may
from chat.editor.tools.previews import TEMPLATE
from chat.editor.tools.records import Input, quoted

MAX_BODY_BYTES = 20_000
MAX_ANSWER_BYTES = 2_000


class HttpPost(Input):
    url: str = Field(max_length=2000)
    body: dict[str, Any] = Field(description="Sent as JSON.")


def allowed_hosts() -> list[str]:
    hosts = getattr(settings, "JOURNEY_EDITOR_POST_HOSTS", [])
    return [host.lower().strip("[] ") for host in (hosts.split(",") if isinstance(hosts, str) else hosts)]


def _plan(request: HttpPost) -> tuple[URL, bytes]:
    """Checks the request, and returns the URL and body to send.

    The address is parsed once, by the client's own parser, so the host that is checked is the one used.
    """
    try:
        url = URL(request.url)
    except ValueError as error:
        raise ToolError(f"That is not a valid address: {error}") from None
    if url.scheme not in ("http", "https") or url.user is not None or url.password is not None:
        raise ToolError("The address must begin with https:// or http://, and hold no user or password.")
    if url.raw_host not in allowed_hosts():
        hosts = ", ".join(allowed_hosts()) or "none"
        raise ToolError(f"That host is not allowed. JOURNEY_EDITOR_POST_HOSTS allows: {hosts}.")
    if len(body := json.dumps(request.body, ensure_ascii=False).encode()) > MAX_BODY_BYTES:
        raise ToolError(f"The body has {len(body)} bytes. The limit is {MAX_BODY_BYTES}.")
    return url, body


def _describe(context: Context, request: HttpPost) -> str:
    return _("Send this data to %(url)s? It cannot be taken back.") % {"url": _plan(request)[0]}


@tool(
    effects="once",
    allowed=lambda context, request: may(context.user, "editor.send_http_post"),
    needs_approval=True,
    summary=_describe,
    progress=gettext_noop("Sending…"),
    timeout=20,
    template=TEMPLATE,
)
async def http_post(request: HttpPost) -> Output:
    """POST a JSON object to another system, on one of the allowed hosts."""
    import aiohttp  # Slow to import, and most processes send nothing.

    url, body = _plan(request)
    headers = {"Content-Type": "application/json", "User-Agent": "Journey", "Accept-Encoding": "identity"}
    answer = b""
    try:
        async with (
            aiohttp.ClientSession(auto_decompress=False) as session,
            session.post(url, data=body, headers=headers, allow_redirects=False) as response,
        ):
            while chunk := await response.content.read(MAX_ANSWER_BYTES - len(answer)):
                answer += chunk
    except aiohttp.ClientConnectorError:
        raise ToolError(f"Could not connect to {url.host}. Nothing was sent.") from None
    except (aiohttp.ClientError, OSError) as error:
        raise ToolError(f"It may have arrived, but the answer broke off ({type(error).__name__}).") from None
    text = answer.decode(errors="replace")
    if not 200 <= response.status < 300:
        why = "Redirects are not followed." if 300 <= response.status < 400 else "It was not accepted."
        raise ToolError(quoted(f"{url.host} answered {response.status}. {why} Its answer starts so.", text))
    line = _("Sent to %(host)s, which answered %(status)d") % {"host": url.host, "status": response.status}
    return Output({"line": line}, for_model=quoted(f"Sent: {response.status}. The answer starts so.", text))
