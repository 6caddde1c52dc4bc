"""The gate in front of a server tool: permission, and a person's yes."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

from chat.engine.core.calls import Approval, Call, Cause, ToolState
from chat.engine.core.text import clean, to_storable
from chat.engine.core.tools import Tool


def may_run(tool: Tool, call: Call, context: Any, value: BaseModel) -> bool:
    """Called in the transaction that starts the tool. If not, the call is closed or now awaits a decision."""
    if tool.allowed and not tool.allowed(context, value):
        call.close(Cause.NOT_ALLOWED)
        return False
    if call.started:
        return True  # A repeat after a crash, which may itself have changed the target.
    if call.approval:
        if call.approval.target != _target(tool, context, value):
            call.close(Cause.STALE)
        return call.state is ToolState.APPROVAL_RESPONDED
    if not (tool.needs_approval(context, value) if callable(tool.needs_approval) else tool.needs_approval):
        return True
    summary = clean(str(tool.summary(context, value))) if tool.summary else ""
    call.state, call.approval = ToolState.APPROVAL_REQUESTED, Approval(summary, _target(tool, context, value))
    return False


def _target(tool: Tool, context: Any, value: BaseModel) -> str:
    state = to_storable(tool.target(context, value)) if tool.target else None
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()
