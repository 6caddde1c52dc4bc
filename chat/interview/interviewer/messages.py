"""Reads a typed message with no model: stores what it plainly says, offers what it may say, or asks."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from chat.interview.answers.rows import Row
from chat.interview.interviewer import corrections, entries, offers
from chat.interview.interviewer.actions import ActionInProgress
from chat.interview.interviewer.aside_replies import as_text, reply_to, what_is_left_to_do
from chat.interview.interviewer.corrections import Corrections
from chat.interview.interviewer.private_messages import given_again
from chat.interview.interviewer.several_answers import split_answers
from chat.interview.interviewer.state import Button, Change, Message, State
from chat.interview.languages import active_language, name_of_language
from chat.interview.reading.asides import find_aside, without_asides
from chat.interview.reading.free_text import is_a_paragraph
from chat.interview.reading.outcomes import NoValue, Outcome, Reading, Unclear, Unsure, Value
from chat.interview.reading.subjects import is_approval
from chat.interview.reading.text import fold, words

Heard = Outcome | Unsure | None


class Candidates(NamedTuple):
    """What a message may be, if it is not plainly the open question's answer."""

    likely: Sequence[Button]  # The likeliest first.
    fallbacks: Sequence[Button]
    aside: str


def read_message(action: ActionInProgress, message: Message, *, after_model: bool = False) -> None:
    """Deals with one message. After a model has replied to it, only a likely answer is acted on."""
    state, text = action.state, message.text
    if message.has_files:
        action.say(*_about_files(text), state.remark)
        return
    row = state.sheet.row(message.path)
    if row and row.answer and row.path != state.open:
        row = None  # An earlier message has settled it.
    if labelled := corrections.find_labelled(state, row, text):
        _settle(action, *labelled, said=text)
        return
    heard = _hear(state, row, text) if row else None
    others = _about_other_questions(state, row, heard, message)
    if row and not others.buttons and (remove := entries.way_out(state, row, heard, text)):
        _likely, fallbacks = _own_buttons(state, row, heard, text, is_aside=False)
        _respond(action, row, heard, Candidates([remove], fallbacks, ""), text)
        return
    if row and isinstance(heard, Value | NoValue) and not others.buttons:
        _settle(action, row, heard, said=text)
        return
    found = _candidates(state, row, heard, text, others)
    is_refused = isinstance(heard, Unclear) and heard.cause == "limit"
    if found.likely or is_refused or not after_model:
        _respond(action, row, heard, found, text)


def _hear(state: State, row: Row, text: str) -> Heard:
    """Reads the message as the row's answer. What would replace an answer must be more than plausible."""
    heard = state.hear(row, text)
    if row.question.is_free_text and isinstance(heard, Value) and _names_a_language(state, text):
        return Unsure((Reading.fallback(heard.value),))
    if row.answer and (isinstance(heard, NoValue) or (row.question.is_free_text and is_approval(text))):
        return None
    if row.answer and row.question.is_free_text and isinstance(heard, Value):
        is_sure = corrections.is_a_new_name(text) or is_a_paragraph(text)
        return heard if is_sure else Unsure((Reading.fallback(heard.value),))
    return heard


def _about_other_questions(state: State, row: Row | None, heard: Heard, message: Message) -> Corrections:
    """Returns buttons that change earlier answers, or that answer later questions too."""
    text = message.text
    if (gone_back := corrections.after_going_back(state, message.may_change, text)).buttons:
        return gone_back
    could_hide_them = row is not None and row.question.is_free_text and not is_a_paragraph(text)
    if isinstance(heard, NoValue) or (isinstance(heard, Value) and not could_hide_them):
        return Corrections()
    earlier, later = corrections.find(state, row, text), split_answers(state, row, text) if row else []
    is_astray = state.reply_is_private and row is not None and not row.is_private
    if is_astray and not (earlier.buttons or later or is_a_paragraph(text)):
        # These go first, or a "yes" would put private words in an answer that a model reads.
        again = [offers.button_to_reopen(one) for one in given_again(state, text)[-2:] if not one.follows]
        return Corrections(again, bool(again))
    buttons = [*earlier.buttons, *later] if earlier.is_likeliest else [*later, *earlier.buttons]
    return Corrections(buttons, earlier.is_likeliest or bool(later))


def _candidates(state: State, row: Row | None, heard: Heard, text: str, others: Corrections) -> Candidates:
    aside = "" if others.buttons else _aside_in(state, row, text)
    if row and row.answer and heard is None:
        aside = "keep"
    own, fallbacks = _own_buttons(state, row, heard, text, is_aside=aside not in ("", "question"))
    if aside == "back" and (gate := entries.gate_before(state)):
        back = entries.button_to_remove(gate) if gate.is_an_entry else offers.button_to_reopen(gate)
        return Candidates([back], fallbacks, "")
    if aside == "back" and (previous := corrections.previous_row(state)):
        return Candidates([offers.button_to_reopen(previous)], fallbacks, "")
    if not others.is_likeliest:
        return Candidates([*own, *others.buttons], fallbacks, aside)
    # The names in a text are parts of what the other buttons already account for.
    return Candidates(
        [*others.buttons, *([] if row and row.question.is_free_text else own)], fallbacks, aside
    )


def _respond(action: ActionInProgress, row: Row | None, heard: Heard, found: Candidates, text: str) -> None:
    state, buttons = action.state, [*found.likely, *found.fallbacks]
    if found.aside and not found.likely:
        action.update(turns_since_answer=max(state.turns_since_answer - 1, 0))  # It was no try at an answer.
    if len(buttons) == 1 and buttons[0].reopens:
        action.say(then_ask=buttons[0].reopens)
    elif found.aside == "keep" and row and row.answer:
        action.update(open="")
        action.say(_("I’ve left it as it was."))
    elif buttons:
        remark = reply_to(found.aside, state, row) if found.aside and not found.likely else ""
        about = row or state.sheet.row(buttons[0].reopens or buttons[0].changes[0].path)
        assert about
        keep = [offers.button_to_keep(about)] if about.answer else []
        action.update(offers=())
        action.offer(offers.make_offer([*buttons, *keep], about.path, is_talk=bool(remark)), remark)
    elif found.aside:
        action.say(reply_to(found.aside, state, row))
    elif row and isinstance(heard, Unclear):
        _ask_again(action, row, heard)
    elif not state.offers:
        action.say(*_about_a_stray_message(state, text))


def _aside_in(state: State, row: Row | None, text: str) -> str:
    """Returns the kind of aside. "Wait, 800" is none, since a value is left when it is taken out."""
    if _names_a_language(state, text):
        return "language"
    aside = find_aside(text)
    if aside in ("", "question") or row is None or row.question.is_free_text:
        return aside
    rest = state.question(row).find(text if aside in ("acknowledgement", "keep") else without_asides(text))
    return "" if isinstance(rest, list) and any(not reading.is_fallback for reading in rest) else aside


def _names_a_language(state: State, text: str) -> bool:
    """Returns whether it may be a wish for one of the journey's other languages."""
    spec, active = state.sheet.spec, active_language()
    if not spec.languages or len(typed := words(fold(text[:100]))) > 5:
        return False
    others = (code.partition("-")[0] for code in [spec.language, *spec.languages] if code != active)
    names = {fold(name_of_language(code, spoken)) for code in others for spoken in ("", "en", active)}
    return not names.isdisjoint(typed)


def _own_buttons(
    state: State, row: Row | None, heard: Heard, text: str, *, is_aside: bool
) -> tuple[list[Button], list[Button]]:
    """Returns the buttons for the open question: those for likely readings, and those for fallbacks."""
    if (
        row is None
        or not isinstance(heard, Unsure | Value | NoValue)
        or (is_aside and not row.question.is_free_text)
    ):
        return [], []
    state = state.replace(open=row.path)
    if not isinstance(heard, Unsure):
        return [], [offers.button_for(state, Change.of(row, heard, said=text))]
    likely = [reading for reading in heard.readings if not reading.is_fallback]
    fallbacks = [reading for reading in heard.readings if reading.is_fallback]
    return offers.buttons_for(state, row, likely, text), offers.buttons_for(state, row, fallbacks, text)


def _settle(action: ActionInProgress, row: Row, outcome: Outcome, *, said: str) -> None:
    state = action.state
    if isinstance(outcome, Unclear):
        _ask_again(action, row, outcome)
    elif state.must_explain(row, outcome):
        action.update(explained=state.explained | {row.path: state.turn})
        why = row.question.why or _("This one really helps, and a rough answer is fine.")
        action.say(why, _("If you can’t say, tell me “don’t know” and we’ll move on."), then_ask=row.path)
    elif state.reply_is_private and not row.is_private and isinstance(outcome, Value):
        # A model reads this answer, so private words become it only by a tap.
        keep = [offers.button_to_keep(row)] if row.answer else []
        action.update(offers=())
        action.offer(offers.make_offer([offers.button_for(state, Change.of(row, outcome)), *keep], row.path))
    else:
        action.update(offers=())
        said = "" if state.reply_is_private and not row.is_private else said
        action.store(Change.of(row, outcome, said=said), with_receipt=True)
        action.say()


def _ask_again(action: ActionInProgress, row: Row, doubt: Unclear) -> None:
    if row.answer and row.path != action.state.open:
        action.say(doubt.question, _("“%(label)s” is unchanged.") % {"label": row.label})
        return
    can_decline = doubt.cause != "limit" and isinstance(row.accept(NoValue("unknown")), NoValue)
    way_out = (
        _("You can also say “don’t know”.") if can_decline and action.state.turns_since_answer > 1 else ""
    )
    action.say(doubt.question, way_out, then_ask=row.path)


def _about_files(text: str) -> list[str]:
    kept = _(
        "Reading a file needs a model, and I’m working without one. "
        "I’ve kept what you sent for the people who run this interview."
    )
    return [kept, _("I haven’t taken the words with it as an answer.") if text else ""]


def _about_a_stray_message(state: State, text: str) -> list[str]:
    if state.sheet.remaining:
        return [_("Your last message came before this question, so I haven’t taken it as the answer.")]
    if not state.sheet.settled:
        return [_("There is nothing more to answer.")]
    if is_approval(text):
        return [what_is_left_to_do(state)]
    advice = _("Nothing has changed. To change an answer, use Edit, or type it like this: “%(label)s: …”.")
    return [advice % {"label": as_text(state.sheet.settled[0].label)}, what_is_left_to_do(state)]
