"""Creates API tokens, and authenticates requests by them."""

import secrets
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from chat.engine.access.visitors import Visitor, digest
from chat.engine.errors import Refusal
from chat.models import Token


class Unauthorized(Refusal):
    status = 401


@dataclass(frozen=True)
class Caller:
    visitor: Visitor
    token_digest: str

    @property
    def user(self) -> Any:
        return self.visitor.user

    def check(self) -> None:
        """Raises `Unauthorized` if the token has ceased to be valid. A stream can outlast its token."""
        _find(self.token_digest)


def create_token(user: Any, name: str = "") -> str:
    """Creates a token for the user, and returns its secret. Only a hash of the secret is kept."""
    secret = f"jny_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=digest(secret), ending=secret[-4:])
    return secret


def authenticate(request: HttpRequest) -> Caller:
    """Returns the caller that the bearer token identifies, or raises `Unauthorized`.

    Cookies are ignored, so no other site can act with a visitor's.
    """
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthorized("Send a token in the header `Authorization: Bearer <token>`.")
    token = _find(digest(secret.strip()))
    if token.used_on != timezone.localdate():
        Token.objects.filter(pk=token.pk).update(used_on=timezone.localdate())
    return Caller(Visitor(token.user, address=request.META.get("REMOTE_ADDR", "")), token.digest)


def _find(token_digest: str) -> Token:
    token = Token.objects.filter(digest=token_digest, revoked_at=None).select_related("user").first()
    if token is None or not token.user.is_active:
        raise Unauthorized("That token is unknown or revoked, or its user is inactive.")
    return token
