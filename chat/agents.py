"""All that an agent's author imports. See docs/developers/agents.md."""

from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.ask_user import ask_user
from chat.engine.agents.cards import Card, CardForm
from chat.engine.agents.mcp.server import MCPServer
from chat.engine.commands.handover import hand_to_staff
from chat.engine.core.calls import Entity
from chat.engine.core.parts import ToolCall
from chat.engine.core.steps import Ending, Said, Step, StepResult
from chat.engine.core.stop import step_count, tool_called
from chat.engine.core.text import quote
from chat.engine.core.tools import Output, Tool, ToolError, tool, web_search
from chat.engine.spending.caps import Cap
from chat.engine.threads import in_database
from chat.web.live.markdown import render as render_markdown

__all__ = [
    "Agent",
    "Cap",
    "Card",
    "CardForm",
    "Context",
    "Ending",
    "Entity",
    "MCPServer",
    "Output",
    "Said",
    "Step",
    "StepResult",
    "Tool",
    "ToolCall",
    "ToolError",
    "ask_user",
    "hand_to_staff",
    "in_database",
    "quote",
    "render_markdown",
    "step_count",
    "tool",
    "tool_called",
    "web_search",
]
