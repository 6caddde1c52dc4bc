"""Decides what an interview does next. It changes nothing, and reads no database."""

from django.utils.translation import gettext as _

from chat.interview.interviewer import follow_ups, offers, records
from chat.interview.interviewer.actions import Action, ActionInProgress, Ask, End, LetModelSpeak, Next, Review
from chat.interview.interviewer.aside_replies import as_text
from chat.interview.interviewer.events import (
    CardAnswered,
    Confirmed,
    Edited,
    Event,
    LanguageChanged,
    OfferAnswered,
    Recorded,
    Replied,
    Sent,
    Shown,
    Spotted,
    TurnBegan,
    Undone,
)
from chat.interview.interviewer.messages import read_message
from chat.interview.interviewer.state import Change, Message, State
from chat.interview.models import Answer
from chat.interview.reading.outcomes import NoValue, Unclear, Value
from chat.interview.reading.speech import excerpt

MAX_TURNS_WITHOUT_ANSWER = 5


def next_action(state: State, event: Event) -> Action:
    """Returns the answers to store, the new state, and what comes next."""
    action, is_models_turn = ActionInProgress(state), False
    match event:
        case TurnBegan():
            is_models_turn = _take_turn(action, event)
        case CardAnswered():
            _take_card(action, event)
        case OfferAnswered(button):
            _count_turn(action)
            offers.take(action, button)
            action.update(receipts=())  # The card that was tapped shows them.
        case Edited(change):
            _drop_offers(action)
            action.store(
                change, follows_up=change.path == state.open and change.source != Answer.Source.STAFF
            )
        case Undone(change):
            _drop_offers(action)
            action.store(change, follows_up=False)
            action.update(undone=(*action.state.undone, change.path), stored_this_turn=())
            _say_undone(action, change)
        case Confirmed():
            action.update(offers=(), open="", has_confirmed=True)
        case LanguageChanged():
            _say_again(action)
        case Shown():
            _note_shown(action, event)
        case Spotted(alert):
            action.update(alerts=tuple(dict.fromkeys([*state.alerts, alert])))
        case Recorded():
            records.take(action, event)
        case Replied():
            _take_reply(action, event)
    if not is_models_turn:
        _raise_alerts(action, interrupts=not isinstance(event, Recorded | Shown | Spotted | Confirmed))
    coming = LetModelSpeak() if is_models_turn else _what_the_server_shows(action.state)
    raised = action.state.alerts[len(state.alerts) :]
    return Action(action.state, action.changes, coming, action.rejections, raised)


def _raise_alerts(action: ActionInProgress, *, interrupts: bool) -> None:
    """Raises each alert whose condition has come to hold. The server shows it, with no wait for a model."""
    state = action.state
    if new := [name for name in dict.fromkeys(state.sheet.walk.alerts) if name not in state.alerts]:
        action.update(alerts=(*state.alerts, *new), server_speaks_next=state.server_speaks_next or interrupts)


def _note_shown(action: ActionInProgress, shown: Shown) -> None:
    if row := action.state.sheet.row(shown.path):
        action.state = follow_ups.worded(action.state, row, shown.words)
    state = action.state
    others = {path: labels for path, labels in state.suggested.items() if path != shown.path}
    suggestions = others | {shown.path: list(shown.suggested)} if shown.suggested else others
    action.update(open=shown.path, seen=(*state.seen, *shown.notices), suggested=suggestions)


def _what_the_server_shows(state: State) -> Next:
    if state.offers:
        return state.offers[0]
    if row := state.open_row or next(iter(state.sheet.askable), None):
        return Ask(row.path)
    ending = state.sheet.ending
    return End(ending.item.key) if ending and state.sheet.ends_early else Review()


def _take_turn(action: ActionInProgress, turn: TurnBegan) -> bool:
    """Returns whether the model speaks. If it does not, the server reads the messages itself."""
    for sent in turn.sent:
        _queue_message(action, sent)
    if turn.sent and _is_stuck(action.state):
        # Messages pile up behind clarifying cards. The newest is the one that they stand by.
        action.update(unread=action.state.unread[-len(turn.sent) :])
    is_models_turn = turn.has_model and _needs_the_model(action.state, turn)
    action.update(is_server_speaking=not is_models_turn)
    if not is_models_turn:
        for message in action.state.unread:
            read_message(action, message)
        action.update(unread=())
        if not action.state.offers:  # The server has no words of its own for a follow-up.
            wordless = [row for row in follow_ups.due(action.state) if not row.written]
            action.state = follow_ups.dropped(action.state, wordless)
    return is_models_turn


def _needs_the_model(state: State, turn: TurnBegan) -> bool:
    if (
        state.server_speaks_next
        or state.reply_is_private
        or state.offers
        or _is_stuck(state)
        or (turn.model_has_finished and not turn.sent)
    ):
        return False
    if state.has_words or not state.sheet.askable:
        return state.has_words
    if (row := state.open_row or state.sheet.askable[0]).is_asked_by_server:
        return False
    if state.sheet.spec.pace != "quick" or row.question.is_suggested or row.follows:
        return True
    return not (row.question.labels or _was_a_tap(state))


def _was_a_tap(state: State) -> bool:
    answers = [state.sheet.answers.get(path) for path in state.stored_this_turn]
    return bool(answers) and all(answer and answer.source == Answer.Source.TAPPED for answer in answers)


def _say_undone(action: ActionInProgress, change: Change) -> None:
    row = action.state.sheet.row(change.path)
    action.update(reply_is_private=action.state.reply_is_private or bool(row and row.is_private))
    if row and row.answer:
        names = {"label": as_text(row.label), "value": as_text(excerpt(row.shown))}
        action.say(_("That’s undone. “%(label)s” is %(value)s again.") % names)
    else:
        action.say(_("That’s undone."), then_ask=change.path)


def _say_again(action: ActionInProgress) -> None:
    """Repeats what led up to the open question, which the person may not have been able to read."""
    state = action.state
    if row := state.open_row:
        index = state.sheet.rows.index(row)
        with_it = {passage.path for passage in state.sheet.walk.passages if passage.before_row == index}
        action.update(seen=tuple(path for path in state.seen if path not in with_it))
        if state.turn == 0:
            action.say(state.sheet.greeting)


def _is_stuck(state: State) -> bool:
    """Returns whether the model has asked and clarified for so long that the server must take a turn."""
    has_files = any(message.has_files for message in state.unread)  # Only the model can read those.
    return state.turns_since_answer >= MAX_TURNS_WITHOUT_ANSWER and not (has_files or state.sheet.is_complete)


def _count_turn(action: ActionInProgress) -> None:
    state = action.state
    action.update(
        turn=state.turn + 1,
        turns_since_answer=state.turns_since_answer + 1,
        stored_this_turn=(),
        asked_in_prose="",
    )


def _drop_offers(action: ActionInProgress) -> None:
    """Withdraws the offers, which were made for the answers as they stood."""
    action.update(offers=())


def _queue_message(action: ActionInProgress, sent: Sent) -> None:
    """Notes a message under the open question, unless it answers an offer or brings a wanted file."""
    _count_turn(action)
    action.update(reply_is_private=action.state.reply_is_private or sent.is_private)
    state = action.state
    if state.offers and not (sent.crossed or sent.files) and offers.take_typed(action, sent.text):
        return
    row = None if sent.crossed else state.open_row
    if not sent.crossed:
        _drop_offers(action)
    if row and row.question.takes_a_file and len(sent.files) == 1 and sent.is_private == row.is_private:
        outcome = row.accept(Value(dict(sent.files[0])))
        if isinstance(outcome, Unclear):
            action.say(outcome.question)
        else:
            action.store(Change.of(row, outcome, said=sent.text), with_receipt=True)
            action.say()
        return
    # "Here is our brief" is about the file, so it is kept under no question.
    path = row.path if row and not sent.files else ""
    may_change = state.offers[0].buttons[0].reopens if state.offers else ""
    message = Message(text=sent.text, path=path, has_files=bool(sent.files), may_change=may_change)
    action.update(unread=(*state.unread, message), has_words=True)


def _take_card(action: ActionInProgress, card: CardAnswered) -> None:
    _count_turn(action)
    for change in card.changes:
        # One that was left out of a proposal may have been what made a later question apply.
        if (row := action.state.sheet.row(change.path)) and not isinstance(
            row.accept(change.outcome), Unclear
        ):
            action.store(change)
    state = action.state
    if card.words:
        action.update(unread=(*state.unread, Message(text=card.words, path=card.path)))
    elif state.open == card.path:
        action.update(open="")
    if (row := state.sheet.row(card.path)) and row.is_private:
        action.update(reply_is_private=state.reply_is_private or bool(card.words))
    else:
        action.update(has_words=state.has_words or card.has_words or _is_watched(state, card))


def _is_watched(state: State, card: CardAnswered) -> bool:
    """Returns whether the card brought text that the model must read, in case it calls for an alert."""
    row, alerts = state.sheet.row(card.path), state.sheet.spec.outline.alerts
    is_text = row and row.question.is_free_text and any(one.value for one in card.changes)
    return bool(is_text and any(alert.watch and name not in state.alerts for name, alert in alerts.items()))


def _take_reply(action: ActionInProgress, reply: Replied) -> None:
    """Forgets the messages that the step dealt with, and reads those that the model passed over."""
    state = action.state
    action.update(asked_in_prose=reply.asked_in_prose)
    if not reply.by_model:
        action.update(server_speaks_next=False, remark="", is_server_speaking=False, has_words=False)
        action.update(reply_is_private=False)
    else:
        _note_declines(action)
        # A call that was rejected, or that repeats an old answer, has dealt with nothing.
        if state.server_speaks_next or reply.is_dealt_with or (reply.has_records and state.stored_this_turn):
            action.update(unread=())
        elif reply.is_over and not reply.is_clarifying:
            for message in state.unread:
                # A follow-up that has had its reply is not asked again, or there would be no end of them.
                is_asked_again = message.path in reply.asked and message.path not in state.sheet.follow_ups
                if not (is_asked_again or message.has_files):
                    read_message(action, message, after_model=True)
            action.update(unread=())
        if reply.is_over and not (state.server_speaks_next or reply.is_clarifying):
            _drop_follow_ups_passed_over(action, state, reply)
        action.update(has_words=state.has_words and not reply.is_over)
        if (
            reply.is_over and action.state.receipts
        ):  # They were stored by a call that failed, and so showed nothing.
            action.update(server_speaks_next=True)
    action.update(
        has_confirmed=state.has_confirmed and not any(row.question.required for row in state.sheet.remaining)
    )
    is_reviewing = action.state.sheet.is_complete and not action.state.server_speaks_next
    action.update(has_reviewed=state.has_reviewed or is_reviewing)


def _drop_follow_ups_passed_over(action: ActionInProgress, before: State, reply: Replied) -> None:
    """Drops the follow-ups that were the model's to ask, if it has moved on to something else."""
    if any(path in before.sheet.follow_ups for path in reply.asked):
        return
    passed = {
        row.follows.path for row in follow_ups.due(before) if row.follows and not row.is_asked_by_server
    }
    rows = [row for row in follow_ups.due(action.state) if row.follows and row.follows.path in passed]
    action.state = follow_ups.dropped(action.state, rows)


def _note_declines(action: ActionInProgress) -> None:
    """Notes each refusal of a required question that the model has replied to, so that a second stands."""
    for message in action.state.unread:
        state, row = action.state, action.state.sheet.row(message.path)
        if row and row.question.required and isinstance(state.hear(row, message.text), NoValue):
            action.update(explained={row.path: state.turn} | state.explained)
