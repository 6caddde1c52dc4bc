"""Runs server tools so that each call gets exactly one result, whatever crashes."""

import asyncio
import inspect
import logging
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from chat.engine.core.agent import BaseAgent
from chat.engine.core.approval import may_run
from chat.engine.core.calls import Call, Cause, Question, ToolState, calls_ahead, waits_its_turn
from chat.engine.core.journal import Journal
from chat.engine.core.running import Suspended, ask, run_call
from chat.engine.core.telemetry import Telemetry
from chat.engine.core.tools import OutcomeUnknown, Output, Tool, ToolError

logger = logging.getLogger(__name__)


def next_batch(agent: BaseAgent[Any], calls: Sequence[Call]) -> list[Call]:
    """Returns the calls to run next: the leading calls to repeatable tools, or else a single call.

    Repeatable tools run concurrently. The rest run one by one, since each may depend on what the last did.
    An agent with `calls_in_order` runs them all one by one, and none behind a call that awaits approval.
    """
    ready = [call for call in calls if call.is_ready]
    if agent.calls_in_order:
        return [call for call in ready[:1] if not waits_its_turn(call, calls)]

    def is_independent(call: Call) -> bool:
        tool = agent.find_tool(call.name)
        return tool is not None and tool.effects == "repeatable"

    return list(takewhile(is_independent, ready)) or ready[:1]


async def execute_all(
    agent: BaseAgent[Any], calls: Sequence[Call], context: Any, journal: Journal, telemetry: Telemetry
) -> None:
    async def traced(call: Call) -> None:
        with telemetry.tool(call):
            await execute(agent, call, context, journal)

    if len(calls) == 1:
        await traced(calls[0])
        return
    try:
        async with asyncio.TaskGroup() as group:
            for call in calls:
                group.create_task(traced(call))
    except BaseExceptionGroup as errors:  # Only the journal raises: a tool's own failure becomes its result.
        raise errors.exceptions[0] from None


async def execute(agent: BaseAgent[Any], call: Call, context: Any, journal: Journal) -> None:
    tool = agent.find_tool(call.name)
    if tool is None or tool.function is None:
        call.close(Cause.INVALID, f"The tool {call.name!r} is no longer available.")
    elif call.started and tool.effects == "once":
        call.close(Cause.UNKNOWN)
    else:
        try:
            await journal.commit(partial(_begin, agent, tool, call, context, journal))
            if not call.is_ready:
                return
            if question := await _run_outside(tool, call, context, journal):
                call.started = False  # So that the next try is not taken for a repeat after a crash.
                await journal.commit(partial(ask, call, question, journal))
                return
        except ToolError as error:
            call.close(Cause.FAILED, str(error))
    await journal.commit(partial(journal.update, call))


def runs_in_commit(agent: BaseAgent[Any], call: Call) -> bool:
    tool = agent.find_tool(call.name)
    return tool is not None and tool.effects == "database"


def execute_in_commit(agent: BaseAgent[Any], call: Call, context: Any, journal: Journal) -> None:
    """Runs a database tool in the commit that is open. A crash undoes all of that commit."""
    tool = agent.find_tool(call.name)
    assert tool
    try:
        _begin(agent, tool, call, context, journal)
    except ToolError as error:
        if not isinstance(error.__cause__, ToolError):
            raise
        call.close(Cause.FAILED, str(error))
        journal.update(call)


def _begin(agent: BaseAgent[Any], tool: Tool, call: Call, context: Any, journal: Journal) -> None:
    """Checks that the call may run, and marks it as started. A database tool also runs and ends here."""
    try:
        if agent.calls_in_order and _follows_a_failed_approval(call, journal.last_calls()):
            call.close(Cause.SKIPPED)
        elif tool.effects == "database":
            # The limit covers the checks too, since one of them may try the tool out.
            with journal.time_limit(tool.timeout):
                if _start(tool, call, context):
                    _store_output(call, _invoke(tool, call, context))
        else:
            _start(tool, call, context)
    except Exception as error:
        raise _for_the_model(tool, error) from error
    if call.state is ToolState.APPROVAL_REQUESTED and journal.has_unread_input():
        call.close(Cause.NOT_SEEN)
    journal.update(call)


def _start(tool: Tool, call: Call, context: Any) -> bool:
    """Marks the call as started if it may run, and returns whether it may."""
    is_cleared = may_run(tool, call, context, tool.input_model.model_validate(call.input))
    call.started |= is_cleared
    return is_cleared


def _follows_a_failed_approval(call: Call, calls: Sequence[Call]) -> bool:
    """Returns whether an earlier call asked for approval and did not succeed, for whatever reason."""
    return any(
        other.approval and other.state is not ToolState.OUTPUT_AVAILABLE for other in calls_ahead(call, calls)
    )


async def _run_outside(tool: Tool, call: Call, context: Any, journal: Journal) -> Question | None:
    """Runs the tool, and gives the call its result. Returns a question instead if the tool has one."""
    limit = asyncio.timeout(tool.timeout)
    async with run_call(call, journal, limit) as running:
        context = journal.context_for(context, running)
        try:
            async with limit:
                if inspect.iscoroutinefunction(tool.function):
                    _store_output(call, await _invoke(tool, call, context))
                else:
                    _store_output(call, await journal.in_thread(lambda: _invoke(tool, call, context)))
        except Suspended as suspended:
            return suspended.question
        except OutcomeUnknown as error:
            _close_as_unknown(call, str(error))
        except Exception as error:
            late = f"The tool did not finish within {tool.timeout:g} seconds."
            if not limit.expired():
                call.close(Cause.FAILED, str(_for_the_model(tool, error)))
            elif tool.effects == "once":
                _close_as_unknown(call, late)
            else:
                call.close(Cause.FAILED, late)
    return None


def _close_as_unknown(call: Call, reason: str) -> None:
    call.close(Cause.UNKNOWN, f"Outcome unknown. {reason} It may or may not have taken effect.")


def _invoke(tool: Tool, call: Call, context: Any) -> Any:
    assert tool.function
    return tool.function(context, tool.input_model.model_validate(call.input))


def _store_output(call: Call, output: Any) -> None:
    if isinstance(output, ToolError):
        call.close(Cause.FAILED, str(output))
    elif isinstance(output, Output):
        call.succeed(output.for_page, for_model=output.for_model, entities=output.entities)
        call.files = output.files
    else:
        call.succeed(output)


def _for_the_model(tool: Tool, error: Exception) -> ToolError:
    if isinstance(error, ToolError):
        return ToolError(str(error))
    # The message of an unexpected exception can hold secrets, so only the log gets it.
    logger.error("The tool %s failed", tool.name, exc_info=error)
    return ToolError(f"The tool failed unexpectedly ({type(error).__name__}).")
