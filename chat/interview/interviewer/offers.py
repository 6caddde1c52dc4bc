"""Makes the buttons of an offer, and carries out the one that the person chooses."""

import re
from collections.abc import Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from chat.interview.answers.rows import Row
from chat.interview.interviewer.actions import ActionInProgress
from chat.interview.interviewer.state import Button, Change, Offer, State
from chat.interview.reading import yes_no
from chat.interview.reading.outcomes import Reading, Unclear, Value
from chat.interview.reading.positions import read_positions
from chat.interview.reading.rule import decide
from chat.interview.reading.speech import without_courtesies
from chat.interview.reading.text import fold, tidy
from chat.interview.reading.vocabulary import own_phrases, phrases

_MOST_BUTTONS = 5


def make_offer(buttons: Sequence[Button], path: str, *, is_talk: bool = False) -> Offer:
    """Returns an offer with each label once. The last button is kept, since it may be their very words."""
    distinct = list({button.label: button for button in reversed(buttons)}.values())
    ordered = sorted(distinct, key=buttons.index)
    return Offer(buttons=(*ordered[:-1][: _MOST_BUTTONS - 1], ordered[-1]), path=path, is_talk=is_talk)


def button_for(state: State, change: Change, label: str = "") -> Button:
    """Returns a button that stores the answer. It names the question, unless that is the open one."""
    row = state.sheet.row(change.path)
    assert row
    value = _short(label or state.shown(change))
    if row.path == state.open:
        return Button(label=value, changes=(change,))
    if row.answer and not _is_a_question(row.label):
        words = {"label": row.label, "value": value}
        return Button(label=_("Change %(label)s to %(value)s") % words, changes=(change,))
    return Button(label=_with_label(row, value), changes=(change,))


def buttons_for(state: State, row: Row, readings: Sequence[Reading], said: str) -> list[Button]:
    """Returns a button for each reading that would change the row's answer."""
    earlier = row.answer.value if row.answer and row.path != state.open else None
    values = [
        one.value if earlier is None else row.question.in_place_of(one.value, earlier) for one in readings
    ]
    return [
        button_for(state, Change.of(row, Value(value), said=said), reading.label)
        for reading, value in zip(readings, values, strict=True)
        if value != earlier
    ]


def button_for_all(state: State, changes: Sequence[Change]) -> Button:
    rows = [(state.sheet.row(change.path), change) for change in changes]
    labels = [_with_label(row, _short(state.shown(change))) for row, change in rows if row]
    return Button(label=" · ".join(labels), changes=tuple(changes))


def button_to_reopen(row: Row) -> Button:
    return Button(label=_("Edit %(label)s") % {"label": row.label}, reopens=row.path)


def button_to_keep(row: Row) -> Button:
    return Button(label=_("Keep %(value)s") % {"value": _short(row.shown)})


def take(action: ActionInProgress, index: int | None) -> None:
    """Carries out a button of the first offer. None is "Something else"."""
    if not action.state.offers:
        return
    offer, *others = action.state.offers
    action.update(offers=tuple(others))
    if index is not None and offer.buttons[index].keeps:
        action.update(
            open="" if action.state.open == offer.path else action.state.open
        )  # They keep what it was.
    if index is None or offer.buttons[index].reopens:
        action.say(then_ask=offer.path if index is None else offer.buttons[index].reopens)
        return
    for change in offer.buttons[index].changes:
        row = action.state.sheet.row(change.path)
        outcome = row.accept(change.outcome) if row else None
        if isinstance(outcome, Unclear):  # It no longer fits, with those stored before it.
            action.say(outcome.question)
        elif outcome:
            action.store(change, with_receipt=True)


def take_typed(action: ActionInProgress, text: str) -> bool:
    """Carries out "yes", "no", "the second one" or a button's label. Returns False for any other message."""
    state, folded = action.state, fold(tidy(text))
    offer, bare = state.offers[0], without_courtesies(folded).strip(" .,!")
    labels = [fold(button.label) for button in offer.buttons]
    index: int | None
    if folded in labels and not offer.is_talk:
        index = labels.index(folded)
    elif len(text) > 60 or _answers_the_question(state, text):
        return False
    elif (places := read_positions(folded, len(labels), bare_numbers=False)) and len(places) == 1:
        index = places[0]
    elif bare in phrases("offers.rejects"):
        index = None
    elif offer.is_talk and bare in phrases("offers.accepts") and _may_be_a_name(offer.buttons[0].label):
        index = 0  # "Hey You" may be a name. After "hang on", a yes only says that they are back.
    elif not offer.is_talk and (bare in phrases("offers.accepts") or _is_a_plain_yes(text)):
        index = 0
    else:
        return False
    take(action, index)
    action.update(server_speaks_next=True)
    return True


def _answers_the_question(state: State, text: str) -> bool:
    """Returns whether it is a new answer to the question whose readings are on offer.

    To "Do you smoke?", a no is a no, whatever was offered. To a date, "the 2nd" is a day.
    """
    row, first = state.open_row, state.offers[0].buttons[0]
    if row is None or row.question.is_free_text or not any(one.path == row.path for one in first.changes):
        return False
    if read_positions(fold(text), _MOST_BUTTONS, bare_numbers=False):
        return bool(re.search(r"\d\w\w\W*$", text)) and not isinstance(state.hear(row, text), Unclear)
    return bool(row.question.labels) and isinstance(state.hear(row, text), Value)


def _may_be_a_name(text: str) -> bool:
    return text.istitle() and " " in text


def _is_a_plain_yes(text: str) -> bool:
    found = [] if text.isdecimal() else yes_no.read(text)
    is_a_yes = isinstance(found, list) and bool(found) and decide(found, "", yes_no.show) == Value(True)
    return is_a_yes or fold(text).strip(" .!") in own_phrases("yes_no.weak")


def _short(text: str) -> str:
    return Truncator(" ".join(text[:400].split())).chars(200)


def _with_label(row: Row, value: str) -> str:
    if _is_a_question(row.label):
        return f"{row.label} {value}"
    return _("%(label)s: %(value)s") % {"label": row.label, "value": value}


def _is_a_question(label: str) -> bool:
    """Whether a label is a whole question, as imported ones are, which cannot stand inside a sentence."""
    return label.endswith(("?", "؟", "？"))
