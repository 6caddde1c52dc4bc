"""Checks that a socket may read its conversation, since that can change while the socket is open."""

import time
from importlib import import_module
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import auth
from django.db.models import Subquery
from django.db.models.functions import Now
from django.http import HttpRequest

from chat.engine.access.visitors import Visitor, not_found, read_filters
from chat.engine.transcript.locking import find_conversation
from chat.models import Conversation


class Access:
    """A socket's permission to read, checked against the current session and user.

    Channels' own middleware reads them only once, at the handshake.
    """

    def __init__(self, cookies: dict[str, str], conversation_id: UUID) -> None:
        self.conversation_id, self.checked_at = conversation_id, time.monotonic()
        self.session_key = cookies.get(settings.SESSION_COOKIE_NAME)
        self._access_facts = self._read_access_facts()
        self.visitor = Visitor.of(self._user(), cookies)
        conversation = find_conversation(conversation_id)
        self.visitor.check_reads(conversation)
        is_own = conversation.user_id is not None and conversation.user_id == self.visitor.user.pk
        if not is_own or conversation.agent in read_filters:
            self._access_facts = []

    def check(self) -> None:
        """Raises `NotFound` if the socket may not read the conversation any more."""
        if not self.check_session():
            self.visitor.check_reads(find_conversation(self.conversation_id))

    def check_session(self) -> bool:
        """Raises `NotFound` if its user has signed out or changed. Returns whether they still own the chat.

        That is known only for a signed-in owner. For anyone else, the caller checks `visitor`.
        """
        self.checked_at = time.monotonic()
        # One query shows that nothing which the last check relied on has changed.
        facts = self._access_facts and self._read_access_facts()
        if facts and facts == self._access_facts:
            return True
        visitor = Visitor(self._user(), self.visitor.guest)
        if visitor.user != self.visitor.user:
            raise not_found()
        self.visitor, self._access_facts = visitor, facts
        return False

    def _read_access_facts(self) -> list[Any]:
        if self.session_key and settings.SESSION_ENGINE == "django.contrib.sessions.backends.db":
            return _owner_and_session(self.conversation_id, self.session_key)
        return []

    def _user(self) -> Any:
        request = HttpRequest()
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(self.session_key)
        return auth.get_user(request)


def _owner_and_session(conversation: UUID, key: str) -> list[Any]:
    from django.contrib.sessions.models import Session  # A project may keep its sessions elsewhere.

    session = Session.objects.filter(session_key=key, expire_date__gt=Now()).values("session_data")
    owner = [f"user__{field.attname}" for field in auth.get_user_model()._meta.concrete_fields]
    return list(Conversation.objects.filter(pk=conversation).values_list(*owner, Subquery(session)))
