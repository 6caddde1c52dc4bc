"""Adds what the project or its staff say. Call it with the row locked."""

import uuid
from datetime import timedelta

from django.utils.translation import gettext as _

from chat.engine.access.rate_limits import tally
from chat.engine.access.text_limits import clean_text
from chat.engine.access.visitors import digest
from chat.engine.core.parts import PostSource
from chat.engine.errors import Refusal, TooMany
from chat.engine.runs.lifecycle import move_on
from chat.engine.transcript import reading
from chat.models import Conversation

MAX_WAITING_POSTS = 100
MAX_EVENTS_AN_HOUR = 200  # Each can start a run, which can set off the next.


def add_post(
    conversation: Conversation, source: PostSource, text: str, *, author: str = "", key: str = ""
) -> None:
    """Adds a post, unless one of that source has this key already."""
    if not (text := clean_text(text)):
        raise Refusal(_("Type a message first."))
    key = digest(f"{source} {key}") if key else uuid.uuid4().hex
    if conversation.posts.filter(key=key).exists():
        return
    # A handover closes the cards that they wait behind, so it must always fit.
    if source != "handover" and len(reading.waiting_posts(conversation)) >= MAX_WAITING_POSTS:
        problem = _("%(limit)d posts and events already wait behind an open card or a reply.")
        raise TooMany(problem % {"limit": MAX_WAITING_POSTS})
    if source == "event" and tally(f"event {conversation.pk}", timedelta(hours=1)) > MAX_EVENTS_AN_HOUR:
        raise TooMany(_("This chat has had %(limit)d events within an hour.") % {"limit": MAX_EVENTS_AN_HOUR})
    conversation.posts.create(key=key, source=source, author=author, text=text)
    conversation.has_waiting_posts = True
    if source != "event":
        conversation.archived = False
    move_on(conversation)
