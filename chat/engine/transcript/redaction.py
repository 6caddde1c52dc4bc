"""Removes what the model and its tools wrote from part of a conversation, for data that must be erased.

This is the one exception to a transcript that only grows. A model can reword what it has read, so nothing is
searched for: all that was written since goes.
"""

import re
from collections.abc import Collection

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.engine.agents.registry import agent_of
from chat.engine.core.calls import Cause, ToolState
from chat.engine.core.parts import File, Note, Part, Post, Text, ToolResult, dump_parts
from chat.models import Conversation, Incident, Message, ToolCall

_EXPLANATION = Note(
    "Your replies, calls and results around here were removed, because they held data that has been erased. "
    "What those calls did still stands, so look before you rely on it or do it again."
)
_DATE = re.compile(r"Today is \w+ [\d-]+\.")


def redact_from(conversation: Conversation, first: Message) -> None:
    """Redacts that reply and every later message, on all branches.

    What the person typed or attached stays. Call it with the row locked, and no worker on the conversation.
    """
    removed = _("[Removed, because it may have held data that has since been erased.]")
    calls = list(conversation.calls.filter(message__gte=first.pk))
    call_ids = {row.call_id for row in calls}
    for row in calls:
        _empty_call(conversation, row, removed)
    for message in conversation.messages.filter(pk__gte=first.pk):
        if message.role == "assistant":
            message.content, message.text = dump_parts([Text(removed)]), removed
            if message.stop_reason in ("tool-calls", "paused"):
                message.stop_reason = "end"
        else:
            message.content = dump_parts(_kept_parts(message, call_ids))
        message.revision = conversation.revision
        message.save(update_fields=["content", "text", "stop_reason", "revision"])
    # By when it was written, not by what it covers: a summary also holds the working memory of that moment.
    conversation.summaries.filter(created_at__gte=first.created_at).delete()
    incidents = Incident.objects.filter(run__conversation=conversation, created_at__gte=first.created_at)
    incidents.update(detail=removed)
    conversation.known_messages.clear()
    conversation.title, conversation.titling = "", ""
    conversation.handover_reason = ""
    conversation.epoch += 1
    conversation.rewound_revision = conversation.revision  # Open pages are drawn afresh.


def _kept_parts(message: Message, removed_calls: Collection[str]) -> list[Part]:
    """Returns what stays of a turn that was sent to the model, with a note in place of the rest."""
    # On another branch, it can hold the results of calls from before the redaction. Those need them.
    results = [p for p in message.parts if isinstance(p, ToolResult) and p.call_id not in removed_calls]
    dates = [p for p in message.parts if isinstance(p, Note) and _DATE.fullmatch(p.text)]
    said = [
        p for p in message.parts if isinstance(p, Text | Post) or (isinstance(p, File) and not p.from_tool)
    ]
    return [*results, _EXPLANATION, *dates, *said]


def _empty_call(conversation: Conversation, row: ToolCall, removed: str) -> None:
    """Leaves only a record for the trace: which tool it was, how it ended, and who decided on it."""
    if agent_of(conversation).find_tool(row.name) is None:
        row.name = ""  # The model made it up.
    if row.ended_at is None:
        row.state, row.cause, row.ended_at = ToolState.OUTPUT_ERROR, Cause.INTERRUPTED, timezone.now()
    elif row.interactive and not row.cause:
        row.cause = Cause.WITHDRAWN  # So that a repeat of its form is refused before the card reads it.
    if row.approval:
        decision = {name: row.approval[name] for name in ("approved", "by", "at")}
        row.approval = {"summary": "", "target": "", **decision}
    row.input, row.output, row.for_model, row.entities = None, removed, None, []
    conversation.attachments.filter(pk__in=[file["id"] for file in row.files]).delete()
    row.files, row.questions, row.progress = [], [], None
    row.save()
