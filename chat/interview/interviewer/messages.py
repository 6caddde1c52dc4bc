"""Reads a typed message with no model: stores what it plainly says, offers what it may say, or asks."""

from django.utils.translation import gettext as _

from chat.interview.answers.rows import Row
from chat.interview.interviewer import corrections, offers
from chat.interview.interviewer.actions import Draft
from chat.interview.interviewer.aside_replies import reply_to
from chat.interview.interviewer.several_answers import split_answers
from chat.interview.interviewer.state import Button, Change, Message, State
from chat.interview.reading.asides import find_aside, without_asides
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear, Unsure, Value

Heard = Outcome | Unsure | None


def read_message(draft: Draft, message: Message, *, after_model: bool = False) -> None:
    """Deals with one message. After a model has replied to it, only a likely answer is acted on."""
    state, text = draft.state, message.text
    if message.has_files:
        draft.say(*_about_files(text), state.remark)
        return
    row = state.sheet.row(message.path)
    if row and row.answer and row.path != state.open:
        row = None  # An earlier message has settled it.
    if labelled := corrections.find_labelled(state, row, text):
        _settle(draft, *labelled, said=text)
        return

    heard = state.hear(row, text) if row else None
    is_final = isinstance(heard, NoValue) or (isinstance(heard, Value) and not _could_hide_others(row, text))
    changes = corrections.after_going_back(state, message.may_change, text)
    if not (is_final or changes.buttons):
        changes = corrections.find(state, row, text)
    several = split_answers(state, row, text) if row and not is_final else []
    if row and isinstance(heard, Value | NoValue) and not (changes.buttons or several):
        _settle(draft, row, heard, said=text)
        return

    aside = "" if changes.buttons or several else _aside_in(state, row, text)
    likely, fallbacks = _own_buttons(state, row, heard, text, is_aside=aside not in ("", "question"))
    if row and row.question.is_free_text and (several or changes.is_likeliest):
        likely = []  # The names in it are parts of what those buttons already account for.
    if aside == "back" and (previous := corrections.previous_row(state)):
        changes, aside = corrections.Found([offers.button_to_reopen(previous)], True), ""
    ordered = (
        [*changes.buttons, *several, *likely]
        if changes.is_likeliest
        else [*several, *likely, *changes.buttons]
    )
    if after_model and not ordered and not (isinstance(heard, Unclear) and heard.cause == "limit"):
        return
    if ordered and not (likely or several or fallbacks) and len(ordered) == 1 and ordered[0].reopens:
        draft.say(then_ask=ordered[0].reopens)
    elif aside == "keep" and row and row.answer:
        draft.update(open="")
        draft.say(_("I’ve left it as it was."))
    elif ordered or fallbacks:
        remark = reply_to(aside, state, row) if aside and not ordered else ""
        if row is None and (named := state.sheet.row(ordered[0].reopens or ordered[0].changes[0].path)):
            offer = offers.make_offer([*ordered, offers.button_to_keep(named)], named.path)
        else:
            offer = offers.make_offer([*ordered, *fallbacks], message.path, is_talk=bool(remark))
        draft.update(offers=())
        draft.offer(offer, remark)
    elif aside:
        draft.say(reply_to(aside, state, row))
    elif row and isinstance(heard, Unclear):
        _ask_again(draft, row, heard)
    elif not state.offers:
        draft.say(_about_a_stray_message(state))


def _could_hide_others(row: Row | None, text: str) -> bool:
    """Returns whether a short text that reads as an answer may be about other questions too."""
    return row is not None and row.question.is_free_text and len(text.split()) <= 14


def _aside_in(state: State, row: Row | None, text: str) -> str:
    """Returns the kind of aside. "Wait, 800" is none, since a value is left when it is taken out."""
    aside = find_aside(text)
    if aside in ("", "question") or row is None or row.question.is_free_text:
        return aside
    rest = state.question(row).find(text if aside in ("acknowledgement", "keep") else without_asides(text))
    return "" if isinstance(rest, list) and any(not reading.is_fallback for reading in rest) else aside


def _own_buttons(
    state: State, row: Row | None, heard: Heard, text: str, *, is_aside: bool
) -> tuple[list[Button], list[Button]]:
    """Returns the buttons for the open question: those for likely readings, and those for fallbacks."""
    if row is None or not isinstance(heard, Unsure | Value) or (is_aside and not row.question.is_free_text):
        return [], []
    state = state.replace(open=row.path)
    if isinstance(heard, Value):
        return [], [offers.button_for(state, Change.of(row, heard, said=text))]
    likely = [reading for reading in heard.readings if not reading.is_fallback]
    fallbacks = [reading for reading in heard.readings if reading.is_fallback]
    return offers.buttons_for(state, row, likely, text), offers.buttons_for(state, row, fallbacks, text)


def _settle(draft: Draft, row: Row, outcome: Outcome, *, said: str) -> None:
    state = draft.state
    if isinstance(outcome, Unclear):
        _ask_again(draft, row, outcome)
    elif state.must_explain(row, outcome):
        draft.update(explained=state.explained | {row.path: state.turn})
        why = row.question.why or _("This one really helps, and a rough answer is fine.")
        draft.say(why, _("If you can’t say, tell me “don’t know” and we’ll move on."), then_ask=row.path)
    else:
        draft.update(offers=())
        draft.store(Change.of(row, outcome, said=said), with_receipt=True)
        draft.say()


def _ask_again(draft: Draft, row: Row, doubt: Unclear) -> None:
    if row.answer and row.path != draft.state.open:
        draft.say(doubt.question, _("“%(label)s” is unchanged.") % {"label": row.label})
        return
    can_decline = doubt.cause != "limit" and isinstance(row.accept(NoValue("unknown")), NoValue)
    way_out = _("You can also say “don’t know”.") if can_decline and draft.state.misses > 1 else ""
    draft.say(doubt.question, way_out, then_ask=row.path)


def _about_files(text: str) -> list[str]:
    kept = _(
        "Reading a file needs a model, and I’m working without one. "
        "I’ve kept what you sent for the people who run this interview."
    )
    return [kept, _("I haven’t taken the words with it as an answer.") if text else ""]


def _about_a_stray_message(state: State) -> str:
    if state.sheet.remaining:
        return _("Your last message came before this question, so I haven’t taken it as the answer.")
    if not state.sheet.settled:
        return _("There is nothing more to answer.")
    advice = _("Nothing has changed. To change an answer, use Edit, or type it like this: “%(label)s: …”.")
    return advice % {"label": state.sheet.settled[0].label}
