"""Runs one server tool so that its call gets exactly one result, whatever crashes."""

import inspect
import logging
from typing import Any

from chat.core.calls import Call, Cause
from chat.core.journal import Journal
from chat.core.tools import Tool, ToolError

logger = logging.getLogger(__name__)


async def execute(tool: Tool | None, call: Call, context: Any, journal: Journal) -> None:
    if tool is None or tool.function is None:
        call.close(Cause.INVALID, f"The tool {call.name!r} is no longer available.")
    elif call.started and tool.effects == "once":
        call.close(Cause.UNKNOWN)
    else:
        call.started = True
        try:
            if tool.effects == "database":
                await journal.commit(lambda: _run_and_record(tool, call, context, journal))
                return
            await journal.commit(lambda: journal.update(call))
            await _run_outside(tool, call, context, journal)
        except ToolError as error:
            call.close(Cause.FAILED, str(error))
    await journal.commit(lambda: journal.update(call))


def _run_and_record(tool: Tool, call: Call, context: Any, journal: Journal) -> None:
    try:
        _settle(call, _invoke(tool, call, context))
    except Exception as error:
        raise _for_the_model(tool, error) from error
    journal.update(call)


async def _run_outside(tool: Tool, call: Call, context: Any, journal: Journal) -> None:
    try:
        if inspect.iscoroutinefunction(tool.function):
            _settle(call, await _invoke(tool, call, context))
        else:
            _settle(call, await journal.in_thread(lambda: _invoke(tool, call, context)))
    except Exception as error:
        raise _for_the_model(tool, error) from error


def _invoke(tool: Tool, call: Call, context: Any) -> Any:
    assert tool.function
    return tool.function(context, tool.input_model.model_validate(call.input))


def _settle(call: Call, output: Any) -> None:
    if isinstance(output, ToolError):
        call.close(Cause.FAILED, str(output))
    else:
        call.succeed(output)


def _for_the_model(tool: Tool, error: Exception) -> ToolError:
    if isinstance(error, ToolError):
        return ToolError(str(error))
    # The message of an unexpected exception can hold secrets, so only the log gets it.
    logger.error("The tool %s failed", tool.name, exc_info=error)
    return ToolError(f"The tool failed unexpectedly ({type(error).__name__}).")
