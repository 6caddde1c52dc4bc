"""Who made a request, and the cookie by which a guest is known."""

import secrets
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from chat.conversation.visitors import GUEST_COOKIE, Visitor
from chat.models import Conversation


def visitor_of(request: HttpRequest) -> Visitor:
    return Visitor.of(request.user, request.COOKIES, request.META.get("REMOTE_ADDR", ""))


def enter(request: HttpRequest, claim: Callable[[Visitor], Conversation]) -> HttpResponse:
    """Redirects to the conversation that `claim` starts or joins, with a guest cookie that can open it."""
    token = request.COOKIES.get(GUEST_COOKIE, "")
    if len(token) != 43 or not token.isascii():
        token = request.COOKIES[GUEST_COOKIE] = secrets.token_urlsafe(32)
    response = redirect(claim(visitor_of(request)))
    response.set_cookie(
        GUEST_COOKIE,
        token,
        max_age=timedelta(days=365),
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    return response
