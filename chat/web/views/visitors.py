"""Who made a request, and the cookie by which a guest is known."""

import re
import secrets
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from chat.engine.access.visitors import GUEST_COOKIE, Visitor


def visitor_of(request: HttpRequest) -> Visitor:
    return Visitor.of(request.user, request.COOKIES, request.META.get("REMOTE_ADDR", ""))


def with_guest_cookie(
    request: HttpRequest, respond: Callable[[Visitor], HttpResponse], *, seed: str = ""
) -> HttpResponse:
    """Gives the browser a guest cookie, or renews the one that it has. Nothing is stored.

    Requests that arrive together with one `seed` get the same new cookie, so that none undoes another's.
    """
    token = request.COOKIES.get(GUEST_COOKIE, "")
    if not re.fullmatch(r"[A-Za-z0-9_-]{43}", token):
        secret = salted_hmac("chat.guest", seed or secrets.token_urlsafe(), algorithm="sha256").digest()
        token = request.COOKIES[GUEST_COOKIE] = urlsafe_base64_encode(secret)
    response = respond(visitor_of(request))
    response.set_cookie(
        GUEST_COOKIE,
        token,
        max_age=timedelta(days=365),
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    return response
