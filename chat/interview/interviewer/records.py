"""Holds the model to the rule: a record is stored only if the words that it cites bear it out."""

import re

from django.utils.translation import gettext as _

from chat.interview.answers.rows import Row
from chat.interview.answers.storing import draft_answer
from chat.interview.interviewer import offers
from chat.interview.interviewer.actions import Draft
from chat.interview.interviewer.events import Quote, Record, Recorded
from chat.interview.interviewer.state import Button, Change, State
from chat.interview.question_types.base.question import Question
from chat.interview.reading.outcomes import NoValue, Outcome, Reading, Unclear, Value
from chat.interview.reading.speech import first_clause, is_turned_down, last_clause
from chat.interview.reading.text import fold, words

_OFFERED = "The server is asking the person to confirm it. Do not record it again."


def take(draft: Draft, recorded: Recorded) -> None:
    """Stores, offers or rejects each record. They go in order, as one can make a later one apply."""
    outline = draft.state.sheet.spec.outline
    for record in sorted(recorded.records, key=lambda record: outline.sort_key(record.path)):
        if problem := _take_one(draft, record):
            draft.rejections[record.path] = problem
    _join_corrections(draft)
    if not draft.rejections and outline.at(recorded.asks):
        if draft.state.replace(open=recorded.asks).open_row:
            draft.update(open=recorded.asks)
        else:
            draft.rejections["next"] = f"{recorded.asks} does not apply, or its turn has not come."


def read_value(question: Question, value: object) -> Outcome:
    """Reads a value as a model writes it: in words, or as JSON."""
    if not isinstance(value, str) and isinstance(exact := question.load(value), Value):
        return exact
    if isinstance(value, list):
        picks = [question.read_likeliest(str(one)) for one in value]
        if picks and all(isinstance(pick, Value) and isinstance(pick.value, list) for pick in picks):
            return question.load([one for pick in picks if isinstance(pick, Value) for one in pick.value])
        return question.read_likeliest(", ".join(map(str, value)))
    return question.read_likeliest(("no", "yes")[value] if isinstance(value, bool) else str(value))


def _take_one(draft: Draft, record: Record) -> str:
    """Returns why it was not stored, if it was not."""
    state, quote = draft.state, record.quote
    row, gates = _find_row(state, record)
    if row is None:
        return "There is no such question, or it does not apply."
    if quote is None:
        return "The person never said that. Copy their words exactly."
    question = state.question(row)
    if question.needs_the_person:
        if not quote.is_latest or row.path != state.open:
            return "Only the person can answer this, once they have been shown its card."
        outcome = row.accept(question.read(quote.message))
    elif record.state != "answered":
        outcome = row.accept(NoValue(record.state))
    else:
        outcome = row.accept(read_value(question, quote.words if record.value is None else record.value))
    if isinstance(outcome, Unclear):
        if outcome.cause == "limit":
            unchanged = _("“%(label)s” is unchanged.") % {"label": row.label} if row.answer else ""
            draft.say(outcome.question, unchanged, then_ask="" if row.answer or gates else row.path)
        return f"The value is unclear ({outcome.cause}). Correct it, or ask: {outcome.question}"
    if state.must_explain(row, outcome):
        draft.update(explained=state.explained | {row.path: state.turn})
        return (
            "It is required. Say once why it helps, and ask again. If they still cannot answer, record that."
        )
    answer = draft_answer(row, outcome)
    if row.answer and (row.answer.state, row.answer.value) == (answer.state, answer.value):
        draft.update(open="" if state.open == row.path else state.open)
        return ""

    for gate in gates:
        draft.store(Change(path=gate, value=True, said=quote.words, source=quote.source))
    state, change = draft.state, Change.of(row, outcome, said=quote.words, source=quote.source)
    rivals = None if question.needs_the_person else _rivals(question, outcome, quote)
    is_unasked = row.answer is not None and row.path != state.open
    if rivals is None and not is_unasked and (quote.is_latest or row.path not in state.undone):
        draft.store(change, with_receipt=True)
        return ""
    asked = state if row.answer else state.replace(open=row.path)
    allowed = [reading for reading in rivals or () if isinstance(row.accept(Value(reading.value)), Value)]
    buttons = [offers.button_for(asked, change), *offers.buttons_for(asked, row, allowed, quote.words)]
    draft.offer(
        offers.make_offer([*buttons, *([offers.button_to_keep(row)] if is_unasked else [])], row.path)
    )
    return _OFFERED


def _join_corrections(draft: Draft) -> None:
    """Makes one offer of several that each only ask whether to change an answer, so that one tap does."""
    waiting = draft.state.offers
    if len(waiting) > 1 and all(len(one.buttons) == 2 and not one.buttons[1].changes for one in waiting):
        each = [offer.buttons[0] for offer in waiting]
        every = offers.button_for_all(draft.state, [change for one in each for change in one.changes])
        draft.update(offers=(offers.make_offer([every, *each, Button(label=_("Keep my answers"))], ""),))


def _find_row(state: State, record: Record) -> tuple[Row | None, list[str]]:
    """Returns the row, and the gates to open for it: naming a medicine says that there is one."""
    sheet, gates = state.sheet, []
    if record.state == "answered" and sheet.row(record.path) is None:
        for step in re.finditer(r"\](?=\.)", record.path):
            gate = sheet.row(record.path[: step.end()])
            if gate and not gate.is_an_entry:
                gates.append(gate.path)
                sheet = sheet.with_answer(draft_answer(gate, Value(True)))
    return sheet.row(record.path), gates


def _rivals(question: Question, outcome: Value | NoValue, quote: Quote) -> list[Reading] | None:
    """Returns what else the cited words could mean, if they put the value in doubt. Otherwise None."""
    value = outcome.value if isinstance(outcome, Value) else None
    own_words = [] if value is None else question.own_words(value)
    if not all(
        f" {' '.join(words(fold(part)))} " in f" {' '.join(words(fold(quote.words)))} " for part in own_words
    ):
        found = question.find(quote.words)
        return found[:2] if isinstance(found, list) else []
    if question.is_free_text:
        return None

    def agrees(reading: Reading) -> bool:
        if own_words:  # A model may give them capitals.
            return fold(question.show(reading.value)) == fold(question.show(value))
        return bool(reading.value == value)

    cited = _found(question, quote.words)
    if rivals := [one for one in cited if not (agrees(one) or _is_turned_down(one))]:
        return rivals
    # A quote may stop short of the words that change it: "60k" of "60k a year".
    before, _words, after = quote.message.partition(quote.words)
    around = _found(question, f"{last_clause(fold(before) + ' ')}{quote.words} {_rest_of_sentence(after)}")
    same = list(filter(agrees, around))
    if value is not None and same and all(map(_is_turned_down, same)):
        return []
    if value is not None and cited and around and not same and not isinstance(value, list):
        return [reading for reading in around if not _is_turned_down(reading)]
    return None if cited or own_words or value is None or question.is_interpreted else []


def _rest_of_sentence(after: str) -> str:
    """Returns the rest of the clause, or of the sentence if that turns the value down."""
    return fold(after) if is_turned_down("", fold(after)) else first_clause(fold(after))


def _found(question: Question, text: str) -> list[Reading]:
    found = question.find(text)
    return [reading for reading in found if not reading.is_fallback] if isinstance(found, list) else []


def _is_turned_down(reading: Reading) -> bool:
    return is_turned_down(fold(reading.before), fold(reading.after))
