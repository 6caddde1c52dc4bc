"""Finds the mistakes in an agent's definition that would otherwise show only in a conversation."""

import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from inspect import getmembers, isfunction, signature
from string import Formatter
from typing import get_args

from django.core.exceptions import ImproperlyConfigured
from django.template import TemplateDoesNotExist, TemplateSyntaxError, loader
from django.utils.functional import Promise
from pydantic import BaseModel, PydanticUserError

from chat.engine.agents.agent import Agent, Slot
from chat.engine.agents.cards import Card
from chat.engine.agents.mcp.server import MCPServer
from chat.engine.agents.model_aliases import get_model
from chat.engine.core.model import Effort
from chat.engine.core.tools import Tool


def mistakes_in(agent: Agent) -> Iterator[str]:
    if agent.is_offered and not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", agent.name):
        yield "Its name must be 1 to 64 letters, digits, '_' or '-'."
    if not (isinstance(agent.Options, type) and issubclass(agent.Options, BaseModel)):
        yield "Its Options must extend Agent.Options."
    if not isinstance(agent.instructions, str | Promise):
        yield "Its instructions must be a string."
    if agent.effort is not None and agent.effort not in get_args(Effort):
        yield f"Its effort must be one of {', '.join(get_args(Effort))}, not {agent.effort!r}."
    if not (isinstance(agent.stop_when, Sequence) and all(map(callable, agent.stop_when))):
        yield "Its stop_when must be a list of conditions, such as [step_count(3)]."
    try:
        if agent.model:
            get_model(agent.model)
    except (ImproperlyConfigured, ImportError) as error:
        yield f"Its model cannot be used. {error}"
    yield from _in_hooks(agent)
    for slot in agent.slots.keys() - set(get_args(Slot)):
        yield f"Its slots can be {', '.join(get_args(Slot))}, but not {slot!r}."
    for template in [agent.home_template, agent.admin_template, *agent.slots.values()]:
        yield from _in_template(template)
    if any(isinstance(tool, MCPServer) for tool in agent.tools) and not find_spec("mcp"):
        yield "It has an MCPServer, which needs the SDK: install journey[mcp]."
    for tool in agent.known_tools:
        yield from (f"In the tool {tool.name!r}: {mistake}" for mistake in _in_tool(tool))


def _in_hooks(agent: Agent) -> Iterator[str]:
    for name, hook in getmembers(Agent, isfunction):
        arguments = list(signature(hook).parameters)[1:]
        try:
            if not name.startswith("_"):
                signature(getattr(agent, name)).bind(*arguments)
        except TypeError:
            yield f"Its {name} must be a method that takes ({', '.join(['self', *arguments])})."


def _in_tool(tool: Tool) -> Iterator[str]:
    try:
        arguments = tool.spec.schema.get("properties", {})
        named = {
            re.split(r"[.\[]", name)[0] for _, name, _, _ in Formatter().parse(str(tool.progress)) if name
        }
    except (PydanticUserError, ValueError) as error:
        yield str(error).splitlines()[0]
        return
    for name in sorted((named | {tool.says}) - {"", *arguments}):
        yield f"Its progress or says names {name!r}, which is not one of its arguments."
    if isinstance(tool, Card) and not tool.template:
        yield "A card needs a template."
    yield from _in_template(tool.template)


def _in_template(name: str) -> Iterator[str]:
    try:
        if name:
            loader.get_template(name)
    except TemplateDoesNotExist:
        yield f"There is no template {name!r}."
    except TemplateSyntaxError as error:
        yield f"The template {name!r} is invalid: {error}"
