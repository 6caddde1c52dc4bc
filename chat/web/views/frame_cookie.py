"""The cookie by which a guest is known inside another site's page.

It is partitioned: a browser keeps one for each site that shows the frame, and so keeps it even when it blocks
third-party cookies. It stands in for the guest and CSRF cookies, which no such frame is sent.
"""

import re
import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from chat.engine.access.visitors import FRAME_COOKIE, GUEST_COOKIE

_AGE = timedelta(days=365)


def has_frame_cookie(request: HttpRequest) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_-]{43}", request.COOKIES.get(FRAME_COOKIE, "")))


def set_frame_cookie(request: HttpRequest, response: HttpResponse) -> None:
    """Gives the browser a frame cookie, or renews the one that it has."""
    token = request.COOKIES[FRAME_COOKIE] if has_frame_cookie(request) else secrets.token_urlsafe(32)
    # Python's cookies have no Partitioned attribute before 3.14, so this header is written out.
    attributes = f"Max-Age={_AGE.total_seconds():.0f}; Path=/; HttpOnly; Secure; SameSite=None; Partitioned"
    response["Set-Cookie"] = f"{FRAME_COOKIE}={token}; {attributes}"


def use_frame_cookie(request: HttpRequest) -> None:
    """Fills in the guest and CSRF cookies from the frame cookie. Call it before the view is reached."""
    if not has_frame_cookie(request):
        return
    token = request.COOKIES[FRAME_COOKIE]
    request.COOKIES.setdefault(GUEST_COOKIE, token)
    if settings.CSRF_COOKIE_NAME not in request.COOKIES:
        secret = salted_hmac("chat.frame.csrf", token, algorithm="sha256").hexdigest()[:32]
        request.COOKIES[settings.CSRF_COOKIE_NAME] = request.META["CSRF_COOKIE"] = secret
