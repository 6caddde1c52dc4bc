"""Decides what an interview does next. It changes nothing, and reads no database."""

from django.utils.translation import gettext as _

from chat.interview.interviewer import offers, records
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
    Turn,
    Undone,
)
from chat.interview.interviewer.messages import read_message
from chat.interview.interviewer.state import Change, Message, State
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
            draft.store(change)
        case Undone(change):
            _drop_offers(draft)
            draft.store(change)
            draft.update(undone=(*draft.state.undone, change.path), stored_this_turn=())
            _say_undone(draft, change)
        case Confirmed():
            draft.update(offers=(), open="", has_confirmed=True)
        case LanguageChanged():
            _say_again(draft)
        case Shown(path, notices, suggested):
            others = {other: labels for other, labels in state.suggested.items() if other != path}
            suggestions = others | {path: list(suggested)} if suggested else others
            draft.update(open=path, seen=(*state.seen, *notices), suggested=suggestions)
        case Recorded():
            records.take(draft, event)
        case Replied():
            _take_reply(draft, event)
    coming = LetModelSpeak() if is_models_turn else _what_the_server_shows(draft.state)
    return Action(draft.state, draft.changes, coming, draft.rejections)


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
    return is_models_turn


def _needs_the_model(state: State, turn: Turn) -> bool:
    if (
        state.server_speaks_next
        or state.offers
        or _is_stuck(state)
        or (turn.model_has_finished and not turn.sent)
    ):
        return False
    if state.has_words or not state.sheet.askable:
        return state.has_words
    question = state.sheet.askable[0].question
    return state.sheet.spec.pace != "quick" or not question.labels or question.is_suggested


def _say_undone(draft: Draft, change: Change) -> None:
    row = draft.state.sheet.row(change.path)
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
    state = draft.state
    if state.offers and not (sent.crossed or sent.files) and offers.take_typed(draft, sent.text):
        return
    row = None if sent.crossed else state.open_row
    if not sent.crossed:
        _drop_offers(draft)
    if row and row.question.takes_a_file and len(sent.files) == 1:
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
    draft.update(has_words=state.has_words or card.has_words)


def _take_reply(draft: Draft, reply: Replied) -> None:
    """Forgets the messages that the step dealt with, and reads those that the model passed over."""
    state = draft.state
    draft.update(asked_in_prose=reply.asked_in_prose)
    if not reply.by_model:
        draft.update(server_speaks_next=False, remark="", is_server_speaking=False, has_words=False)
    else:
        _note_declines(draft)
        # A call that was rejected, or that repeats an old answer, has dealt with nothing.
        if state.server_speaks_next or reply.is_dealt_with or (reply.has_records and state.stored_this_turn):
            draft.update(unread=())
        elif reply.is_over and not reply.is_clarifying:
            for message in state.unread:
                if message.path not in reply.asked and not message.has_files:
                    read_message(draft, message, after_model=True)
            draft.update(unread=())
        draft.update(has_words=state.has_words and not reply.is_over)
        if (
            reply.is_over and draft.state.receipts
        ):  # They were stored by a call that failed, and so showed nothing.
            draft.update(server_speaks_next=True)
    draft.update(
        has_confirmed=state.has_confirmed and not any(row.question.required for row in state.sheet.remaining)
    )
    draft.update(
        has_reviewed=state.has_reviewed or (state.sheet.is_complete and not draft.state.server_speaks_next)
    )


def _note_declines(draft: Draft) -> None:
    """Notes each refusal of a required question that the model has replied to, so that a second stands."""
    for message in draft.state.unread:
        state, row = draft.state, draft.state.sheet.row(message.path)
        if row and row.question.required and isinstance(state.hear(row, message.text), NoValue):
            draft.update(explained={row.path: state.turn} | state.explained)
