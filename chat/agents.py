"""All that an agent's author imports. See docs/agents.md."""

from chat.conversation.agent import Agent, Context
from chat.conversation.ask_user import ask_user
from chat.conversation.cards import Card, CardForm
from chat.conversation.lanes import in_database
from chat.core.calls import Entity
from chat.core.steps import Ending, Step, StepResult
from chat.core.stop import step_count, tool_called
from chat.core.text import quote
from chat.core.tools import Output, Tool, ToolError, tool, web_search
from chat.live.markdown import render as render_markdown

__all__ = [
    "Agent",
    "Card",
    "CardForm",
    "Context",
    "Ending",
    "Entity",
    "Output",
    "Step",
    "StepResult",
    "Tool",
    "ToolError",
    "ask_user",
    "in_database",
    "quote",
    "render_markdown",
    "step_count",
    "tool",
    "tool_called",
    "web_search",
]
