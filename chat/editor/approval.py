"""Decides, for every tool of the editor, whether a call needs approval because of what it would do."""

from dataclasses import replace
from functools import partial
from typing import Any

from chat.agents import Context, Tool, ToolError
from chat.editor.public_changes import public_changes
from chat.editor.tools import READ_ONLY


def with_approval(tool: Tool) -> Tool:
    """Returns the tool, made to ask before any call that visitors could notice.

    A database tool is tried first, and asks if the public site would differ. Any other cannot be undone, so
    it always asks. A tool's own `needs_approval` can add to that, and cannot take away from it.
    """
    if tool.function is None or any(tool is each for each in READ_ONLY):
        return tool
    return replace(
        tool, needs_approval=partial(_needs_approval, tool), consequences=partial(_consequences, tool)
    )


def _needs_approval(tool: Tool, context: Context, request: Any) -> bool:
    asks = tool.needs_approval(context, request) if callable(tool.needs_approval) else tool.needs_approval
    return asks or tool.effects != "database" or bool(_consequences(tool, context, request))


def _consequences(tool: Tool, context: Context, request: Any) -> dict[str, Any]:
    assert tool.function
    can_be_undone = tool.effects == "database"
    changes = public_changes(partial(tool.function, context, request)) if can_be_undone else {}
    if context.options.drafts_only and (changes or not can_be_undone):
        raise ToolError("This chat is for drafts only. Nothing public can change, and nothing can be sent.")
    return {**changes, **(tool.consequences(context, request) if tool.consequences else {})}
