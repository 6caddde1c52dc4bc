"""Starts, reads and changes conversations from an app's own code. See docs/apps.md."""

from chat.engine.access.rate_limits import count_message, tally
from chat.engine.access.text_limits import clean_text
from chat.engine.access.visitors import Visitor
from chat.engine.commands.cards import open_cards, withdraw_cards
from chat.engine.commands.chat_list import erase, redact, remove
from chat.engine.commands.starting import start_conversation
from chat.engine.commands.turns import add_input, answer_card, resume, send_message, wake
from chat.engine.commands.uploads import locked_with_files
from chat.engine.errors import Conflict, Forbidden, NotFound, Refusal, TooMany
from chat.engine.runs.lifecycle import can_resume
from chat.engine.runs.runner import run_now
from chat.engine.transcript.history import redraw_message
from chat.engine.transcript.locale import is_a_time_zone
from chat.engine.transcript.locking import locked, locked_for, snapshot
from chat.models import Conversation
from chat.web.live.trace import trace_of

__all__ = [
    "Conflict",
    "Conversation",
    "Forbidden",
    "NotFound",
    "Refusal",
    "TooMany",
    "Visitor",
    "add_input",
    "answer_card",
    "can_resume",
    "clean_text",
    "count_message",
    "erase",
    "is_a_time_zone",
    "locked",
    "locked_for",
    "locked_with_files",
    "open_cards",
    "redact",
    "redraw_message",
    "remove",
    "resume",
    "run_now",
    "send_message",
    "snapshot",
    "start_conversation",
    "tally",
    "trace_of",
    "wake",
    "withdraw_cards",
]
