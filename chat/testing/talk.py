"""A conversation in a test: the real commands, loop and database, with the test in place of the queue."""

from typing import Any

from asgiref.sync import async_to_sync
from django.http import QueryDict

from chat.engine.access.visitors import Visitor
from chat.engine.commands import approvals, turns
from chat.engine.core.calls import ToolState
from chat.engine.runs.runner import run_conversation
from chat.engine.transcript import reading
from chat.models import Conversation, Incident, Run, ToolCall
from chat.web.live.page import open_page
from chat.web.live.pieces import Piece


class Talk:
    """Drives a conversation from a test.

    `say`, `tap`, `approve` and `deny` each return when the agent next waits for the person.
    """

    def __init__(self, visitor: Visitor, conversation: Conversation) -> None:
        self.visitor, self.id = visitor, conversation.pk

    @property
    def conversation(self) -> Conversation:
        return Conversation.objects.get(pk=self.id)

    @property
    def shown(self) -> list[str]:
        """The page as lines. The person's begin with "> ", and cards with "? "."""
        with open_page(self.visitor, self.id) as page:
            pieces = [piece for message in page.messages() for piece in message.pieces]
        return [line for piece in pieces if (line := _line(piece))]

    @property
    def calls(self) -> list[ToolCall]:
        """The conversation's tool calls, oldest first. Each has `name`, `input`, `state` and `output`."""
        return list(self.conversation.calls.all())

    def say(self, text: str) -> None:
        turns.send_message(self.visitor, self.id, text=text)
        self.run()

    def tap(self, *selected: str, **fields: Any) -> None:
        """Answers the open card: with labels for `askUser`, and with its form's fields for any other."""
        data = form(selected=list(selected), **fields)
        turns.answer_card(self.visitor, self.id, call_id=self._open("card").call_id, data=data)
        self.run()

    def approve(self) -> None:
        approvals.decide(self.visitor, self.id, call_id=self._open("approval").call_id, approved=True)
        self.run()

    def deny(self, reason: str = "") -> None:
        call_id = self._open("approval").call_id
        approvals.decide(self.visitor, self.id, call_id=call_id, approved=False, reason=reason)
        self.run()

    def run(self) -> None:
        while run := self.conversation.active_run:
            self._work(run)

    def _work(self, run: Run) -> None:
        async_to_sync(run_conversation.func)(conversation=str(self.id), run=run.pk)
        if crash := Incident.objects.filter(run=run, kind="crash").first():
            raise AssertionError(f"The run crashed.\n{crash.detail}")

    def _open(self, kind: str) -> ToolCall:
        for call in reading.open_calls(self.conversation):
            if call.interactive if kind == "card" else call.state == ToolState.APPROVAL_REQUESTED:
                return call
        raise AssertionError(f"No {kind} is open. The page shows: {self.shown}")


def form(**fields: Any) -> QueryDict:
    data = QueryDict(mutable=True)
    for name, value in fields.items():
        data.setlist(name, value if isinstance(value, list) else [value])
    return data


def _line(piece: Piece) -> str:
    if call := piece.call:
        return f"? {call.input.get('question', call.name)}" if call.interactive and call.input else ""
    return {"said": f"> {piece.text}", "reasoning": ""}.get(piece.kind, piece.text)
