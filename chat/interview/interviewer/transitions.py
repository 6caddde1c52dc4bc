"""Carries out what the policy decides. Call these with the conversation's row locked."""

from collections.abc import Collection
from typing import Any

from chat.conversations import withdraw_cards
from chat.interview.answers import storing
from chat.interview.answers.alerts import raise_alert
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.beginning import begin
from chat.interview.interviewer.actions import Action
from chat.interview.interviewer.events import Event, Shown, Spotted
from chat.interview.interviewer.policy import next_action
from chat.interview.interviewer.state import State, save_state, state_of
from chat.interview.models import Interview

ASK_USER = "askUser"


def carry_out(interview: Interview, event: Event) -> Action:
    """Stores the answers and the state that follow from the event. The caller saves the interview."""
    if not isinstance(event, Shown):  # The opening turn shows a card to a bot too.
        begin(interview)
    action = next_action(state_of(interview), event)
    storing.set_follow_ups(interview, action.state.sheet.follow_ups)
    for change in action.changes:
        row = sheet_of(interview).row(change.path)
        assert row
        if change.state == "open":
            storing.unanswer(interview, row)
        else:
            storing.store(interview, row, change.outcome, said=change.said, source=change.source)
    save_state(interview, action.state)
    for name in action.alerts:
        spotted = event if isinstance(event, Spotted) and event.alert == name else None
        raise_alert(interview, name, by_model=spotted is not None, said=spotted.said if spotted else "")
    return action


def withdraw_stale_cards(interview: Interview, action: Action, *, but: Any = None) -> bool:
    """Closes the cards that the action has overtaken, except the one that shows `but`. Returns if it did."""
    state, changed = state_of(interview), {change.path for change in action.changes}
    is_interrupting = state.server_speaks_next and not state.is_server_speaking
    if not (changed or is_interrupting):
        return False
    return withdraw_cards(
        interview.conversation,
        where=lambda call: call.input != but and (is_interrupting or _is_stale(state, call, changed)),
    )


def _is_stale(state: State, call: Any, changed: Collection[str]) -> bool:
    """Returns whether its question was settled another way, has ceased to apply, or reads otherwise."""
    path = call.input["fieldName"] if call.name == ASK_USER else ""
    if "offer" in call.input:
        return not state.offers
    if state.sheet.spec.outline.at(path) is None:
        return False
    row = state.sheet.row(path)
    if row is None or path in changed or (row.answer is None and row not in state.sheet.askable):
        return True
    if call.input.get("entry", "") != " · ".join(row.entry_names):
        return True
    can_change = row.place.pipes_answers or "filter" in row.place.expressions
    return can_change and path not in state.suggested and call.input["control"] != row.question.for_card()
