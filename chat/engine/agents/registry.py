"""The agents that settings name."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from chat.conf import setting
from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.ask_user import ask_user
from chat.engine.agents.cards import Card
from chat.engine.agents.mcp.tools import tools_with_listed
from chat.engine.core.steps import Step
from chat.engine.core.tools import Tool, ToolSource
from chat.models import Conversation, Setup


class _Retired(Agent):
    """A placeholder for an agent that was removed from the settings. Its conversations stay readable."""

    tools = [ask_user]

    def before_step(self, context: Context, step: Step) -> None:
        step.model = None


def agents() -> dict[str, Agent]:
    return _load(tuple(setting("JOURNEY_AGENTS")))


def offered_to(user: Any) -> list[Agent]:
    offered = [agent for agent in agents().values() if agent.is_offered and agent.may_start(user)]
    return [agent for agent in offered if user.is_authenticated or agent.admits_guests]


def agent_of(conversation: Conversation) -> Agent:
    """Returns the conversation's agent. One with MCP servers is a copy, with this conversation's tools."""
    agent = agents().get(conversation.agent) or _Retired()
    if len(agent.known_tools) < len(agent.tools):
        agent = copy(agent)
        agent.tools = tools_with_listed(agent, Setup.load(conversation.setup_id).specs)
    return agent


@cache
def _load(paths: tuple[str, ...]) -> dict[str, Agent]:
    loaded: dict[str, Agent] = {}
    for path in paths:
        agent = _load_one(path)
        if agent.name in loaded:
            raise ImproperlyConfigured(f"JOURNEY_AGENTS: {path} must be an Agent with a name of its own.")
        loaded[agent.name] = agent
    for path in [path for agent in loaded.values() for path in agent.companions]:
        companion = _load_one(path)
        loaded.setdefault(companion.name, companion)  # A project can list its own in its place.
    return loaded


def _load_one(path: str) -> Agent:
    try:
        agent = import_string(path)()
    except (ValueError, TypeError) as error:  # From `@tool` or `MCPServer`, as its module is imported.
        raise ImproperlyConfigured(f"JOURNEY_AGENTS: while loading {path}: {error}") from error
    if not isinstance(agent, Agent) or not agent.name:
        raise ImproperlyConfigured(f"JOURNEY_AGENTS: {path} must be an Agent with a name of its own.")
    _check_tools(path, agent)
    return agent


def _check_tools(path: str, agent: Agent) -> None:
    if not isinstance(agent.tools, Sequence):
        raise ImproperlyConfigured(f"JOURNEY_AGENTS: in {path}, tools must be a list.")
    for tool in agent.tools:
        if not isinstance(tool, Tool | ToolSource):
            name = getattr(tool, "__name__", tool)
            raise ImproperlyConfigured(
                f"JOURNEY_AGENTS: in {path}, {name!r} is not a tool. Does it lack @tool?"
            )
        if isinstance(tool, Tool) and tool.function is None and not isinstance(tool, Card):
            raise ImproperlyConfigured(
                f"JOURNEY_AGENTS: in {path}, the tool {tool.name!r} must have a function or be a Card."
            )
    for name, count in Counter(tool.name for tool in agent.known_tools).items():
        if count > 1:
            raise ImproperlyConfigured(f"JOURNEY_AGENTS: {path} has two tools of the same name, {name!r}.")
