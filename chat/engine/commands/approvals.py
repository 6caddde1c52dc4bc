"""Approves or denies a tool call that is waiting for the person's approval."""

from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.engine.access import text_limits
from chat.engine.access.visitors import Visitor
from chat.engine.commands.turns import wake
from chat.engine.core.calls import ToolState
from chat.engine.core.text import clean
from chat.engine.errors import Conflict, NotFound
from chat.engine.runs.lifecycle import ensure_run
from chat.engine.transcript import history, reading
from chat.engine.transcript.locking import locked_for


def decide(
    visitor: Visitor, conversation_id: UUID, *, call_id: str, approved: bool, reason: str = ""
) -> None:
    """Records the person's approval or denial of a call.

    The first decision stands. This is the only way that a call which needs approval comes to run.
    """
    with locked_for(visitor, conversation_id) as conversation:
        row = conversation.calls.filter(call_id=clean(call_id)).select_related("message").first()
        call = row.as_call() if row else None
        if not (row and call and call.approval):
            raise NotFound(_("Nothing in this conversation is waiting for that approval."))
        if call.approval.approved == approved:
            return
        if call.state is not ToolState.APPROVAL_REQUESTED or not row.message.current:
            raise Conflict(_("This has already been settled."))
        by = visitor.user.get_username() if visitor.user.is_authenticated else ""
        call.decide(approved=approved, reason=text_limits.clean_text(reason), by=by, at=timezone.now())
        history.save_call(conversation, call)
        # The run takes up the approved call, or those that waited behind this one, even while a card is open.
        if any(other.as_call().is_ready for other in reading.open_calls(conversation)):
            ensure_run(conversation)
        else:
            wake(conversation)
