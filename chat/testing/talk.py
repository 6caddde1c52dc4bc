"""A conversation in a test: the real commands, loop and database, with the test in place of the queue."""

from typing import Any

from django.http import QueryDict

from chat import conversations
from chat.engine.access.visitors import Visitor
from chat.engine.agents.mcp.question_form import QuestionForm
from chat.engine.commands import approvals, handover, questions, turns
from chat.engine.core.calls import Call, Question, ToolState
from chat.engine.transcript import reading
from chat.models import Conversation, Incident, Run, ToolCall
from chat.testing.background import BackgroundRun
from chat.web.live.page import open_page
from chat.web.live.pieces import Piece

_POLL_SECONDS = 0.05


class Talk:
    """Drives a conversation from a test.

    Each action returns when the agent next waits for the person.
    """

    def __init__(self, visitor: Visitor, conversation: Conversation) -> None:
        self.visitor, self.id = visitor, conversation.pk
        self._running: BackgroundRun | None = None
        self._until = ""

    @property
    def conversation(self) -> Conversation:
        return Conversation.objects.get(pk=self.id)

    @property
    def chat(self) -> conversations.Chat:
        return conversations.get(self.id)

    @property
    def shown(self) -> list[str]:
        """The page as lines. The person's begin with "> ", cards with "? " and progress with "… "."""
        with open_page(self.visitor, self.id) as page:
            pieces = [piece for message in page.messages() for piece in message.pieces]
            posts = [
                row.parts[0] for row in reading.waiting_posts(page.conversation) if row.source != "event"
            ]
        pieces += [Piece("post", 0, post.text, post=post) for post in posts]
        return [line for piece in pieces for line in _lines(piece) if line]

    @property
    def calls(self) -> list[ToolCall]:
        """The conversation's tool calls, oldest first. Each has `name`, `input`, `state` and `output`."""
        return list(self.conversation.calls.all())

    def say(self, text: str, *, until: str = "") -> None:
        turns.send_message(self.visitor, self.id, text=text)
        self.run(until=until)

    def tap(self, *selected: str, **fields: Any) -> None:
        """Answers the open card: with labels for `askUser`, and with its form's fields for any other."""
        call = self._open("card")
        if question := call.open_question:
            data, number = _answer_to(question, selected, fields), len(call.questions)
            questions.answer_question(self.visitor, self.id, call_id=call.id, number=number, data=data)
        else:
            turns.answer_card(
                self.visitor, self.id, call_id=call.id, data=form(selected=[*selected], **fields)
            )
        self.run()

    def approve(self, *, until: str = "") -> None:
        approvals.decide(self.visitor, self.id, call_id=self._open("approval").id, approved=True)
        self.run(until=until)

    def deny(self, reason: str = "") -> None:
        call_id = self._open("approval").id
        approvals.decide(self.visitor, self.id, call_id=call_id, approved=False, reason=reason)
        self.run()

    def stop(self) -> None:
        turns.stop_run(self.visitor, self.id)
        self.close()
        self.run()

    def reply_as(self, staff: Any, text: str) -> None:
        """Takes a chat that is handed to staff, and replies in it. The user needs the permission."""
        handover.take(Visitor(staff), self.id)
        handover.reply(Visitor(staff), self.id, text=text)

    def confirm(self) -> None:
        """Confirms an interview's answers."""
        from chat.interview.respondent.commands import confirm  # A project may not have that app.

        confirm(self.visitor, self.id, revision=self.conversation.interview.revision)

    def run(self, *, until: str = "") -> None:
        """Lets the agent take any turn that is due. With `until`, returns once a line has those words."""
        self._until = until
        while run := self.conversation.active_run:
            self._work(run)
            if self._running:
                return
        assert not until or self._may_return(), f"The page never showed {until!r}."

    def close(self) -> None:
        """Cuts off a run that is under way, as a crash would."""
        if self._running:
            self._running.cancel()
            self._running = None

    def describe(self) -> str:
        """Returns the conversation with its calls and incidents, to show when a test fails."""
        calls = [f"{call.name}({call.input}) {call.state}: {call.output}" for call in self.calls]
        incidents = Incident.objects.filter(run__conversation=self.id).order_by("pk")
        return "\n".join([*self.shown, "", *calls, *(f"{one.kind}: {one.detail}" for one in incidents)])

    def _work(self, run: Run) -> None:
        running = self._running = self._running or BackgroundRun(run)
        running.join(_POLL_SECONDS)
        while running.is_alive():
            if self._may_return():
                return
            running.join(_POLL_SECONDS)
        self._running = None
        if running.error:
            raise running.error
        if crash := Incident.objects.filter(run=running.run_id, kind="crash").first():
            raise AssertionError(f"The run crashed.\n{crash.detail}")

    def _may_return(self) -> bool:
        """Whether the page shows what the test waits for, or a tool holds its call open for an answer."""
        if self._until and any(self._until in line for line in self.shown):
            return True
        return any(call.started and call.open_question for call in self._open_calls())

    def _open_calls(self) -> list[Call]:
        return [row.as_call() for row in reading.open_calls(self.conversation)]

    def _open(self, kind: str) -> Call:
        for call in self._open_calls():
            is_card = call.interactive or call.open_question
            if is_card if kind == "card" else call.state is ToolState.APPROVAL_REQUESTED:
                return call
        raise AssertionError(f"No {kind} is open. The page shows: {self.shown}")


def form(**fields: Any) -> QueryDict:
    data = QueryDict(mutable=True)
    for name, value in fields.items():
        data.setlist(name, value if isinstance(value, list) else [value])
    return data


def _answer_to(question: Question, selected: tuple[str, ...], fields: dict[str, Any]) -> QueryDict:
    """Returns what a tool's card posts, from the label of its one pick or from values by the tool's names."""
    if selected == ("Skip",):
        return form(skip="on")
    card = QuestionForm(schema=question.schema)
    posted_as = {name: field for field, name in card.names.items()}
    posted = {posted_as.get(name, name): value for name, value in fields.items()}
    if selected and (only := card.only_choice):
        values = {str(option.choice_label): option.data["value"] for option in only.subwidgets}
        posted[only.name] = values.get(selected[0], selected[0])
    return form(**posted)


def _lines(piece: Piece) -> list[str]:
    if piece.post:
        return [f"{piece.post.author}: {piece.text}" if piece.post.author else piece.text]
    if (call := piece.call) is None:
        return [{"said": f"> {piece.text}", "reasoning": ""}.get(piece.kind, piece.text)]
    if call.interactive:
        return [f"? {call.input.get('question', call.name)}"] if call.input else []
    progress = [f"… {piece.progress}"] if call.progress and call.is_ready else []
    return [*(f"? {question.message}" for question in call.questions), *progress]
