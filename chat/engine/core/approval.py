"""Checks permission, and asks for a person's approval, before a server tool runs."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

from chat.engine.core.calls import Approval, Call, Cause, ToolState
from chat.engine.core.text import clean, to_storable
from chat.engine.core.tools import Tool


def may_run(tool: Tool, call: Call, context: Any, value: BaseModel) -> bool:
    """Returns whether the call may run.

    If it may not, it has been closed or awaits a decision. Call it in the transaction that starts the tool.
    """
    if tool.allowed and not tool.allowed(context, value):
        call.close(Cause.NOT_ALLOWED)
        return False
    if call.started:
        return True  # A retry after a crash. The first attempt may itself have changed the target.
    if call.approval:
        if _is_stale(call.approval, tool, context, value):
            call.close(Cause.STALE)
        return call.state is ToolState.APPROVAL_RESPONDED
    if not (tool.needs_approval(context, value) if callable(tool.needs_approval) else tool.needs_approval):
        return True
    call.state, call.approval = ToolState.APPROVAL_REQUESTED, _request(tool, context, value)
    return False


def _request(tool: Tool, context: Any, value: BaseModel) -> Approval:
    consequences = tool.consequences(context, value) if tool.consequences else None
    return Approval(
        summary=clean(str(tool.summary(context, value))) if tool.summary else "",
        target=_target(tool, context, value),
        consequences=[clean(str(sentence)) for sentence in consequences or ()],
        consequences_digest="" if consequences is None else _digest(list(consequences.values())),
    )


def _is_stale(approval: Approval, tool: Tool, context: Any, value: BaseModel) -> bool:
    if approval.target != _target(tool, context, value):
        return True
    if not (tool.consequences and approval.consequences_digest):
        return False
    # The sentences are left out, so that a release can reword them while an approval waits.
    return approval.consequences_digest != _digest(list(tool.consequences(context, value).values()))


def _target(tool: Tool, context: Any, value: BaseModel) -> str:
    return _digest(tool.target(context, value) if tool.target else None)


def _digest(state: Any) -> str:
    return hashlib.sha256(json.dumps(to_storable(state), sort_keys=True).encode()).hexdigest()
