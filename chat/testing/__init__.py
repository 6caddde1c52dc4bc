"""Test an agent with no key: a scripted model in process, or a stand-in for the Messages API over HTTP."""

from chat.testing.prompt import Prompt
from chat.testing.scripted import ScriptedModel
from chat.testing.signals import Hold
from chat.testing.stand_in import StandIn
from chat.testing.turns import Block, Drop, ErrorEvent, HttpError, Stall, Thinking, ToolUse, Truncate, Turn

__all__ = [
    "Block",
    "Drop",
    "ErrorEvent",
    "Hold",
    "HttpError",
    "Prompt",
    "ScriptedModel",
    "Stall",
    "StandIn",
    "Thinking",
    "ToolUse",
    "Truncate",
    "Turn",
]
