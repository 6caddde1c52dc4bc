"""The agents that settings name."""

from functools import cache
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from chat.conf import setting
from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.ask_user import ask_user
from chat.engine.agents.cards import Card
from chat.engine.core.steps import Step
from chat.models import Conversation


class _Retired(Agent):
    """A placeholder for an agent that was removed from the settings. Its conversations stay readable."""

    tools = [ask_user]

    def before_step(self, context: Context, step: Step) -> None:
        step.model = None


def agents() -> dict[str, Agent]:
    return _load(tuple(setting("JOURNEY_AGENTS")))


def offered_to(user: Any) -> list[Agent]:
    return [agent for agent in agents().values() if agent.is_offered and agent.may_start(user)]


def agent_of(conversation: Conversation) -> Agent:
    return agents().get(conversation.agent) or _Retired()


@cache
def _load(paths: tuple[str, ...]) -> dict[str, Agent]:
    loaded: dict[str, Agent] = {}
    for path in paths:
        agent = import_string(path)()
        if not isinstance(agent, Agent) or not agent.name or agent.name in loaded:
            raise ImproperlyConfigured(f"JOURNEY_AGENTS: {path} must be an Agent with a name of its own.")
        if len({tool.name for tool in agent.tools}) < len(agent.tools):
            raise ImproperlyConfigured(f"JOURNEY_AGENTS: {path} has two tools of the same name.")
        for tool in agent.tools:
            if tool.function is None and not isinstance(tool, Card):
                raise ImproperlyConfigured(
                    f"JOURNEY_AGENTS: in {path}, the tool {tool.name!r} must have a function or be a Card."
                )
        loaded[agent.name] = agent
    return loaded
