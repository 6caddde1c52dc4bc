"""Starts, reads and changes conversations from an app's own code.

See docs/developers/from-code.md and docs/developers/apps.md.
"""

from chat.conversations.handle import Chat, aget, astart, get, start
from chat.conversations.messages import Message
from chat.engine.access.rate_limits import count_message, network_of, tally
from chat.engine.access.text_limits import clean_text
from chat.engine.access.visitors import Visitor, read_filters
from chat.engine.commands.cards import open_cards, withdraw_cards
from chat.engine.commands.chat_list import erase, redact, remove
from chat.engine.commands.handover import handed_to_staff
from chat.engine.commands.turns import answer_card, resume, wake
from chat.engine.errors import Conflict, Forbidden, NotFound, Refusal, TooMany
from chat.engine.runs.lifecycle import can_resume
from chat.engine.runs.runner import run_now
from chat.engine.transcript.history import redraw_message
from chat.engine.transcript.locale import is_a_time_zone
from chat.engine.transcript.locking import locked, locked_for, save_with, snapshot
from chat.engine.transcript.uploads import locked_with_files
from chat.models import Conversation
from chat.web.live.trace import trace_of

__all__ = [
    "Chat",
    "Conflict",
    "Conversation",
    "Forbidden",
    "Message",
    "NotFound",
    "Refusal",
    "TooMany",
    "Visitor",
    "aget",
    "answer_card",
    "astart",
    "can_resume",
    "clean_text",
    "count_message",
    "erase",
    "get",
    "handed_to_staff",
    "is_a_time_zone",
    "locked",
    "locked_for",
    "locked_with_files",
    "network_of",
    "open_cards",
    "read_filters",
    "redact",
    "redraw_message",
    "remove",
    "resume",
    "run_now",
    "save_with",
    "snapshot",
    "start",
    "tally",
    "trace_of",
    "wake",
    "withdraw_cards",
]
