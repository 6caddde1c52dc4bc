"""Decides what an interview does next. It changes nothing, and reads no database."""

from django.utils.translation import gettext as _

from chat.interview.interviewer import follow_ups, offers, records
from chat.interview.interviewer.actions import Action, Ask, Draft, End, LetModelSpeak, Next, Review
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
    Turn,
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
    draft, is_models_turn = Draft(state), False
    match event:
        case Turn():
            is_models_turn = _take_turn(draft, event)
        case CardAnswered():
            _take_card(draft, event)
        case OfferAnswered(button):
            _count_turn(draft)
            offers.take(draft, button)
            draft.update(receipts=())  # The card that was tapped shows them.
        case Edited(change):
            _drop_offers(draft)
            draft.store(change, follows_up=change.path == state.open and change.source != Answer.Source.STAFF)
        case Undone(change):
            _drop_offers(draft)
            draft.store(change, follows_up=False)
            draft.update(undone=(*draft.state.undone, change.path), stored_this_turn=())
            _say_undone(draft, change)
        case Confirmed():
            draft.update(offers=(), open="", has_confirmed=True)
        case LanguageChanged():
            _say_again(draft)
        case Shown():
            _note_shown(draft, event)
        case Spotted(alert):
            draft.update(alerts=tuple(dict.fromkeys([*state.alerts, alert])))
        case Recorded():
            records.take(draft, event)
        case Replied():
            _take_reply(draft, event)
    if not is_models_turn:
        _raise_alerts(draft, interrupts=not isinstance(event, Recorded | Shown | Spotted | Confirmed))
    coming = LetModelSpeak() if is_models_turn else _what_the_server_shows(draft.state)
    raised = draft.state.alerts[len(state.alerts) :]
    return Action(draft.state, draft.changes, coming, draft.rejections, raised)


def _raise_alerts(draft: Draft, *, interrupts: bool) -> None:
    """Raises each alert whose condition has come to hold. The server shows it, with no wait for a model."""
    state = draft.state
    if new := [name for name in dict.fromkeys(state.sheet.walk.alerts) if name not in state.alerts]:
        draft.update(alerts=(*state.alerts, *new), server_speaks_next=state.server_speaks_next or interrupts)


def _note_shown(draft: Draft, shown: Shown) -> None:
    if row := draft.state.sheet.row(shown.path):
        draft.state = follow_ups.worded(draft.state, row, shown.words)
    state = draft.state
    others = {path: labels for path, labels in state.suggested.items() if path != shown.path}
    suggestions = others | {shown.path: list(shown.suggested)} if shown.suggested else others
    draft.update(open=shown.path, seen=(*state.seen, *shown.notices), suggested=suggestions)


def _what_the_server_shows(state: State) -> Next:
    if state.offers:
        return state.offers[0]
    if row := state.open_row or next(iter(state.sheet.askable), None):
        return Ask(row.path)
    ending = state.sheet.ending
    return End(ending.item.key) if ending and state.sheet.ends_early else Review()


def _take_turn(draft: Draft, turn: Turn) -> bool:
    """Returns whether the model speaks. If it does not, the server reads the messages itself."""
    for sent in turn.sent:
        _queue_message(draft, sent)
    if turn.sent and _is_stuck(draft.state):
        # Messages pile up behind clarifying cards. The newest is the one that they stand by.
        draft.update(unread=draft.state.unread[-len(turn.sent) :])
    is_models_turn = turn.has_model and _needs_the_model(draft.state, turn)
    draft.update(is_server_speaking=not is_models_turn)
    if not is_models_turn:
        for message in draft.state.unread:
            read_message(draft, message)
        draft.update(unread=())
        if not draft.state.offers:  # The server has no words of its own for a follow-up.
            wordless = [row for row in follow_ups.due(draft.state) if not row.written]
            draft.state = follow_ups.dropped(draft.state, wordless)
    return is_models_turn


def _needs_the_model(state: State, turn: Turn) -> bool:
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


def _say_undone(draft: Draft, change: Change) -> None:
    row = draft.state.sheet.row(change.path)
    draft.update(reply_is_private=draft.state.reply_is_private or bool(row and row.is_private))
    if row and row.answer:
        names = {"label": as_text(row.label), "value": as_text(excerpt(row.shown))}
        draft.say(_("That’s undone. “%(label)s” is %(value)s again.") % names)
    else:
        draft.say(_("That’s undone."), then_ask=change.path)


def _say_again(draft: Draft) -> None:
    """Repeats what led up to the open question, which the person may not have been able to read."""
    state = draft.state
    if row := state.open_row:
        index = state.sheet.rows.index(row)
        with_it = {passage.path for passage in state.sheet.walk.passages if passage.before_row == index}
        draft.update(seen=tuple(path for path in state.seen if path not in with_it))
        if state.turn == 0:
            draft.say(state.sheet.greeting)


def _is_stuck(state: State) -> bool:
    """Returns whether the model has asked and clarified for so long that the server must take a turn."""
    has_files = any(message.has_files for message in state.unread)  # Only the model can read those.
    return state.turns_since_answer >= MAX_TURNS_WITHOUT_ANSWER and not (has_files or state.sheet.is_complete)


def _count_turn(draft: Draft) -> None:
    state = draft.state
    draft.update(
        turn=state.turn + 1,
        turns_since_answer=state.turns_since_answer + 1,
        stored_this_turn=(),
        asked_in_prose="",
    )


def _drop_offers(draft: Draft) -> None:
    """Withdraws the offers, which were made for the answers as they stood."""
    draft.update(offers=())


def _queue_message(draft: Draft, sent: Sent) -> None:
    """Notes a message under the open question, unless it answers an offer or brings a wanted file."""
    _count_turn(draft)
    draft.update(reply_is_private=draft.state.reply_is_private or sent.is_private)
    state = draft.state
    if state.offers and not (sent.crossed or sent.files) and offers.take_typed(draft, sent.text):
        return
    row = None if sent.crossed else state.open_row
    if not sent.crossed:
        _drop_offers(draft)
    if row and row.question.takes_a_file and len(sent.files) == 1 and sent.is_private == row.is_private:
        outcome = row.accept(Value(dict(sent.files[0])))
        if isinstance(outcome, Unclear):
            draft.say(outcome.question)
        else:
            draft.store(Change.of(row, outcome, said=sent.text), with_receipt=True)
            draft.say()
        return
    # "Here is our brief" is about the file, so it is kept under no question.
    path = row.path if row and not sent.files else ""
    may_change = state.offers[0].buttons[0].reopens if state.offers else ""
    message = Message(text=sent.text, path=path, has_files=bool(sent.files), may_change=may_change)
    draft.update(unread=(*state.unread, message), has_words=True)


def _take_card(draft: Draft, card: CardAnswered) -> None:
    _count_turn(draft)
    for change in card.changes:
        # One that was left out of a proposal may have been what made a later question apply.
        if (row := draft.state.sheet.row(change.path)) and not isinstance(
            row.accept(change.outcome), Unclear
        ):
            draft.store(change)
    state = draft.state
    if card.words:
        draft.update(unread=(*state.unread, Message(text=card.words, path=card.path)))
    elif state.open == card.path:
        draft.update(open="")
    if (row := state.sheet.row(card.path)) and row.is_private:
        draft.update(reply_is_private=state.reply_is_private or bool(card.words))
    else:
        draft.update(has_words=state.has_words or card.has_words or _is_watched(state, card))


def _is_watched(state: State, card: CardAnswered) -> bool:
    """Returns whether the card brought text that the model must read, in case it calls for an alert."""
    row, alerts = state.sheet.row(card.path), state.sheet.spec.outline.alerts
    is_text = row and row.question.is_free_text and any(one.value for one in card.changes)
    return bool(is_text and any(alert.watch and name not in state.alerts for name, alert in alerts.items()))


def _take_reply(draft: Draft, reply: Replied) -> None:
    """Forgets the messages that the step dealt with, and reads those that the model passed over."""
    state = draft.state
    draft.update(asked_in_prose=reply.asked_in_prose)
    if not reply.by_model:
        draft.update(server_speaks_next=False, remark="", is_server_speaking=False, has_words=False)
        draft.update(reply_is_private=False)
    else:
        _note_declines(draft)
        # A call that was rejected, or that repeats an old answer, has dealt with nothing.
        if state.server_speaks_next or reply.is_dealt_with or (reply.has_records and state.stored_this_turn):
            draft.update(unread=())
        elif reply.is_over and not reply.is_clarifying:
            for message in state.unread:
                # A follow-up that has had its reply is not asked again, or there would be no end of them.
                is_asked_again = message.path in reply.asked and message.path not in state.sheet.follow_ups
                if not (is_asked_again or message.has_files):
                    read_message(draft, message, after_model=True)
            draft.update(unread=())
        if reply.is_over and not (state.server_speaks_next or reply.is_clarifying):
            _drop_follow_ups_passed_over(draft, state, reply)
        draft.update(has_words=state.has_words and not reply.is_over)
        if (
            reply.is_over and draft.state.receipts
        ):  # They were stored by a call that failed, and so showed nothing.
            draft.update(server_speaks_next=True)
    draft.update(
        has_confirmed=state.has_confirmed and not any(row.question.required for row in state.sheet.remaining)
    )
    is_reviewing = draft.state.sheet.is_complete and not draft.state.server_speaks_next
    draft.update(has_reviewed=state.has_reviewed or is_reviewing)


def _drop_follow_ups_passed_over(draft: Draft, before: State, reply: Replied) -> None:
    """Drops the follow-ups that were the model's to ask, if it has moved on to something else."""
    if any(path in before.sheet.follow_ups for path in reply.asked):
        return
    passed = {
        row.follows.path for row in follow_ups.due(before) if row.follows and not row.is_asked_by_server
    }
    rows = [row for row in follow_ups.due(draft.state) if row.follows and row.follows.path in passed]
    draft.state = follow_ups.dropped(draft.state, rows)


def _note_declines(draft: Draft) -> None:
    """Notes each refusal of a required question that the model has replied to, so that a second stands."""
    for message in draft.state.unread:
        state, row = draft.state, draft.state.sheet.row(message.path)
        if row and row.question.required and isinstance(state.hear(row, message.text), NoValue):
            draft.update(explained={row.path: state.turn} | state.explained)
