"""What the policy decides: the answers to store, the new state, and what comes next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chat.interview.answers.rows import REMOVED
from chat.interview.answers.storing import draft_answer
from chat.interview.interviewer.state import Change, Offer, State
from chat.interview.reading.outcomes import Value


@dataclass(frozen=True)
class Ask:
    path: str


@dataclass(frozen=True)
class Review:
    pass


@dataclass(frozen=True)
class End:
    """An ending was reached before the last question. It is shown with the review."""

    key: str


@dataclass(frozen=True)
class LetModelSpeak:
    pass


Next = Ask | Offer | Review | End | LetModelSpeak


@dataclass(frozen=True)
class Action:
    state: State
    changes: Sequence[Change]
    next: Next
    rejections: Mapping[str, str]  # By path, why the model's record was not stored.


class Draft:
    """An action while it is being worked out."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.changes: list[Change] = []
        self.rejections: dict[str, str] = {}

    def update(self, **fields: Any) -> None:
        self.state = self.state.replace(**fields)

    def store(self, change: Change, *, with_receipt: bool = False) -> None:
        """Stores an answer that its row has accepted."""
        state, path = self.state, change.path
        row = state.sheet.row(path)
        assert row
        if change.state == "open":
            sheet = state.sheet.with_answers(
                {key: one for key, one in state.sheet.answers.items() if key != path}
            )
        else:
            is_removal = row.is_an_entry and change.outcome != Value(True)
            sheet = state.sheet.with_answer(
                draft_answer(row, Value(REMOVED) if is_removal else change.outcome)
            )
            with_receipt &= not row.is_an_entry and state.is_new(change)
        self.changes.append(change)
        self.update(
            sheet=sheet,
            open="" if state.open == path else state.open,
            receipts=(*state.receipts, path)
            if with_receipt and path not in state.receipts
            else state.receipts,
            stored_this_turn=(*state.stored_this_turn, path),
            undone=tuple(other for other in state.undone if other != path),
            turns_since_answer=0,
        )

    def say(self, *sentences: str, then_ask: str = "") -> None:
        """Has the server speak next, and then ask that question, or else the open one."""
        remark = " ".join(filter(None, sentences))
        self.update(server_speaks_next=True, remark=remark, open=then_ask or self.state.open)

    def offer(self, offer: Offer, remark: str = "") -> None:
        self.update(offers=(*self.state.offers, offer), server_speaks_next=True, remark=remark)
