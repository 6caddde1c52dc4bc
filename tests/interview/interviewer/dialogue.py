"""An interview in guided mode with no database: the policy, and the events that the agent would send it."""

from unittest import mock

from django.utils import timezone

from chat.interview.interviewer.actions import Ask
from chat.interview.interviewer.events import CardAnswered, OfferAnswered, Replied, Sent, Shown, TurnBegan
from chat.interview.interviewer.policy import next_action
from chat.interview.interviewer.state import Change, ModelUse, Offer, State
from tests.support.sheets import TODAY, journey, sheet


class Dialogue:
    def __init__(self, *questions, **settings):
        self.state = State(sheet=sheet(journey(*questions, **settings)), model=ModelUse(guided="no-model"))
        self.happen(TurnBegan())

    @property
    def answers(self):
        return {row.path: row.shown for row in self.state.sheet.settled}

    @property
    def offered(self):
        return [button.label for button in self.next.buttons] if isinstance(self.next, Offer) else []

    def say(self, *messages):
        for text in messages:
            self.happen(TurnBegan([Sent(text)]))
        return self

    def enter(self, *values):
        """Answers each card in turn, with its control."""
        for value in values:
            self.happen(CardAnswered(self.next.path, [Change(path=self.next.path, value=value)]))
        return self

    def choose(self, button):
        return self.happen(OfferAnswered(button))

    def happen(self, event):
        """Takes the event, and then the server's turn."""
        with mock.patch.object(timezone, "localdate", return_value=TODAY):
            action = next_action(self.state, event)
            self.changes = action.changes
            if not isinstance(event, TurnBegan):
                action = next_action(action.state, TurnBegan())
        self.next, self.remark, self.receipts = action.next, action.state.remark, action.state.receipts
        self.state = next_action(action.state.replace(receipts=()), Replied()).state
        if isinstance(self.next, Ask):
            self.state = next_action(self.state, Shown(self.next.path)).state
        return self
