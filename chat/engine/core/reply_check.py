"""Checks a model's reply before it is recorded: which of its calls may run, and which are answered now."""

import logging
import re
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from chat.engine.core.agent import BaseAgent
from chat.engine.core.arguments import InvalidArguments, validate_arguments
from chat.engine.core.calls import Call, Cause
from chat.engine.core.model import Reply
from chat.engine.core.parts import Part, Reasoning, Text, ToolCall
from chat.engine.core.steps import StepResult
from chat.engine.core.text import clean

logger = logging.getLogger(__name__)

_CALL_ID = re.compile(r"[a-zA-Z0-9_-]{1,128}")


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:24]}"


def check_reply(agent: BaseAgent[Any], reply: Reply, is_known: Callable[[str], bool]) -> StepResult:
    parts: list[Part] = []
    calls: dict[str, Call] = {}
    for part in reply.parts:
        if isinstance(part, Text | Reasoning):
            part = replace(part, text=clean(part.text))
        elif isinstance(part, ToolCall):
            if reply.stop_reason == "refusal":
                continue
            part = replace(part, name=clean(part.name), arguments=clean(part.arguments))
            # A repeated or malformed id would make every later request invalid.
            if not _CALL_ID.fullmatch(part.id) or part.id in calls or is_known(part.id):
                part = replace(part, id=new_call_id(), raw="")
            calls[part.id] = _check_call(agent, part, is_whole=reply.stop_reason == "tool-calls")
        parts.append(part)
    return StepResult(replace(reply, parts=tuple(parts)), list(calls.values()))


def _check_call(agent: BaseAgent[Any], part: ToolCall, *, is_whole: bool) -> Call:
    tool = agent.find_tool(part.name)
    is_a_card = tool is not None and tool.function is None
    call = Call(part.id, part.name, interactive=is_a_card, private=part.private)
    if not is_whole:
        call.close(Cause.CUT_OFF)
    elif tool is None:
        known = ", ".join(tool.name for tool in agent.known_tools) or "none"
        call.close(Cause.INVALID, f"There is no tool named {call.name!r}. Available: {known}.")
    else:
        try:
            value = validate_arguments(tool.input_model, part.arguments)
        except InvalidArguments as error:
            call.close(Cause.INVALID, str(error))
        except Exception as error:  # Pydantic wraps a validator's ValueError, but lets other errors through.
            logger.exception("A validator of the tool %s failed", tool.name)
            call.close(Cause.INVALID, f"Invalid input: checking it failed ({type(error).__name__}).")
        else:
            call.input = value.model_dump(mode="json", by_alias=True, round_trip=True)
    return call
