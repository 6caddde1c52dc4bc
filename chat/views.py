"""Parts for an app's own pages and API routes around a conversation. See docs/developers/apps.md."""

from chat.web.api.chats import starters
from chat.web.api.endpoints import endpoint, read_body
from chat.web.api.paging import Paging
from chat.web.api.tokens import Caller
from chat.web.views.addresses import absolute
from chat.web.views.dialogs import dialog
from chat.web.views.files import file_response
from chat.web.views.frame_cookie import has_frame_cookie, set_frame_cookie, use_frame_cookie
from chat.web.views.framing import allow_framing, is_framed
from chat.web.views.intents import intent
from chat.web.views.refusals import shows_refusals
from chat.web.views.visitors import visitor_of, with_guest_cookie
from chat.web.views.waiting import waits_for_run

__all__ = [
    "Caller",
    "Paging",
    "absolute",
    "allow_framing",
    "dialog",
    "endpoint",
    "file_response",
    "has_frame_cookie",
    "intent",
    "is_framed",
    "read_body",
    "set_frame_cookie",
    "shows_refusals",
    "starters",
    "use_frame_cookie",
    "visitor_of",
    "waits_for_run",
    "with_guest_cookie",
]
