"""What the policy decides: the answers to store, the new state, and what comes next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chat.interview.answers.rows import REMOVED
from chat.interview.answers.storing import draft_answer
from chat.interview.interviewer import follow_ups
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
    alerts: Sequence[str]  # Those that it raises.


class ActionInProgress:
    """An action while it is being worked out."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.changes: list[Change] = []
        self.rejections: dict[str, str] = {}

    def update(self, **fields: Any) -> None:
        self.state = self.state.replace(**fields)

    def store(self, change: Change, *, with_receipt: bool = False, follows_up: bool = True) -> None:
        """Stores an answer that its row has accepted, and makes any follow-up to it due."""
        state, path = self.state, change.path
        row = state.sheet.row(path)
        assert row
        if change.state == "open":
            sheet = state.sheet.without(path)
        else:
            is_removal = row.is_an_entry and change.outcome != Value(True)
            sheet = state.sheet.with_answer(
                draft_answer(row, Value(REMOVED) if is_removal else change.outcome)
            )
            with_receipt &= not row.is_an_entry and state.is_new(change)
            if follows_up and (due := follow_ups.next_after(state, row, change)):
                sheet = sheet.with_follow_ups({due: "", **sheet.follow_ups})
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
        paths = [path for button in offer.buttons for path in button.paths]
        if self.state.reply_is_private or any(
            row and row.is_private for row in map(self.state.sheet.row, paths)
        ):
            offer = self._as_private(offer)
        self.update(offers=(*self.state.offers, offer), server_speaks_next=True, remark=remark)

    def _as_private(self, offer: Offer) -> Offer:
        """Returns the offer as a private one, whose message's words only a private answer keeps."""

        def cleared(change: Change) -> Change:
            row = self.state.sheet.row(change.path)
            return change if row and row.is_private else change.replace(said="")

        buttons = (button.replace(changes=tuple(map(cleared, button.changes))) for button in offer.buttons)
        return offer.replace(buttons=tuple(buttons), is_private=True)
