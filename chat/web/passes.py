"""Signed addresses that let a browser into a chat: a link to send, and the frame of the template tag."""

import secrets
import time
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core import signing
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import escape_leading_slashes
from django.utils.translation import gettext as _

from chat.engine.errors import NotFound

FRAME_AGE = timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class FramePass:
    """Names a chat, or else an agent to start one with."""

    chat: str = ""
    agent: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    page: str = ""  # Where to come back to after signing in.
    seed: str = ""  # The same for every frame of a page, so that they agree on a new guest's cookie.
    browser: str = ""


class StalePass(NotFound):
    """A pass is too old, or for another browser. After signing in, a browser counts as another."""

    def __init__(self, page: str) -> None:
        super().__init__(_("Please reload the page to open this chat. It needs cookies."))
        self.page = page


def link_path(conversation_id: UUID, *, days: float) -> str:
    until = int(time.time() + days * 24 * 3600)
    return reverse("chat:link", args=[signing.dumps([conversation_id.hex, until], salt="chat.link")])


def read_link(token: str) -> UUID:
    try:
        conversation_id, until = signing.loads(token, salt="chat.link")
    except signing.BadSignature:
        raise NotFound(_("This link is not whole. Please copy all of it.")) from None
    if until < time.time():
        raise NotFound(_("This link has expired. Please ask for a new one."))
    return UUID(conversation_id)


def frame_path(request: HttpRequest, **names: Any) -> str:
    """Returns an address that works only in this browser, so a log or a copied page lets nobody in."""
    get_token(request)
    seed = vars(request).setdefault("_chat_frame_seed", secrets.token_urlsafe(12))
    made = FramePass(
        **names,
        page=escape_leading_slashes(request.get_full_path()[:500]),
        seed=seed,
        browser=_browser_of(request),
    )
    token = signing.dumps(asdict(made), salt="chat.frame", compress=True)
    return f"{reverse('chat:frame', args=[token])}?framed"


def read_frame(request: HttpRequest, token: str) -> FramePass:
    try:
        given = FramePass(**signing.loads(token, salt="chat.frame", max_age=FRAME_AGE))
    except signing.BadSignature:
        given = FramePass()
    if not constant_time_compare(given.browser, _browser_of(request)):
        raise StalePass(given.page)
    return given


def _browser_of(request: HttpRequest) -> str:
    # A template tag cannot set a cookie of its own, but it can have Django set the CSRF one.
    return salted_hmac("chat.frame", request.META.get("CSRF_COOKIE", ""), algorithm="sha256").hexdigest()[:32]
