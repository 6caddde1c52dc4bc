from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.conversation import history, limits
from chat.conversation.commands import wake
from chat.conversation.database import locked_for
from chat.conversation.errors import Conflict, NotFound
from chat.conversation.runs import ensure_run
from chat.conversation.visitors import Visitor
from chat.core.calls import ToolState
from chat.core.text import clean


def decide(
    visitor: Visitor, conversation_id: UUID, *, call_id: str, approved: bool, reason: str = ""
) -> None:
    """The only way that a gated tool comes to run. The first decision stands."""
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
        call.decide(approved=approved, reason=limits.clean_text(reason), by=by, at=timezone.now())
        history.save_call(conversation, call)
        # A yes takes effect now, even while other calls of the step are still waiting.
        if approved:
            ensure_run(conversation)
        else:
            wake(conversation)
