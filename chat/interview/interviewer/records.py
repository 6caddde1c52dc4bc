"""Checks the answers that a model records, and stores only those that the cited words bear out."""

import re

from django.utils.translation import gettext as _

from chat.interview.answers.rows import Row
from chat.interview.answers.storing import draft_answer
from chat.interview.interviewer import follow_ups, offers, own_questions
from chat.interview.interviewer.actions import ActionInProgress
from chat.interview.interviewer.citations import doubt_about
from chat.interview.interviewer.events import Record, Recorded
from chat.interview.interviewer.state import Button, Change, State
from chat.interview.question_types.base.question import Question
from chat.interview.reading.locales import english_values
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear, Value

_UNNAMED = "Your `say` asks something. Name a question that is left to ask in `next`, or ask nothing."
_OFFERED = "The server is asking the person to confirm it. Do not record it again."


def take(action: ActionInProgress, recorded: Recorded) -> None:
    """Stores, offers or rejects each record. They go in order, as one can make a later one apply."""
    outline = action.state.sheet.spec.outline
    for record in sorted(recorded.records, key=lambda record: outline.sort_key(record.path)):
        if problem := _take_one(action, record):
            action.rejections[record.path] = problem
    _join_corrections(action)
    if not action.rejections and (problem := _take_question(action, recorded)):
        action.rejections["next"] = problem


@english_values()
def read_value(question: Question, value: object) -> Outcome:
    """Reads a value as a model writes it: as JSON, or in the prompt's formats, which are English."""
    if not isinstance(value, str) and isinstance(exact := question.load(value), Value):
        return exact
    if isinstance(value, list):
        picks = [question.read_likeliest(str(one)) for one in value]
        if picks and all(isinstance(pick, Value) and isinstance(pick.value, list) for pick in picks):
            return question.load([one for pick in picks if isinstance(pick, Value) for one in pick.value])
        return question.read_likeliest(", ".join(map(str, value)))
    return question.read_likeliest(("no", "yes")[value] if isinstance(value, bool) else str(value))


def _take_question(action: ActionInProgress, recorded: Recorded) -> str:
    """Opens the question that the reply asks. Returns why the model may not ask it, if it may not."""
    state, row = action.state, action.state.sheet.row(recorded.asks)
    if not state.sheet.spec.outline.at(recorded.asks):
        return (
            _UNNAMED
            if follow_ups.QUESTION_MARK.search(recorded.say) and own_questions.are_barred(state)
            else ""
        )
    if (
        not row
        or row.is_private
        or not (state.may_ask_again(row) if row.answer else row in state.sheet.askable)
    ):
        return f"{recorded.asks} is settled, does not apply, or its turn has not come."
    if row.is_asked_by_server and recorded.say:
        return f"The server asks {row.path} itself. Give a `say` that asks nothing, and no `next`."
    if follow_ups.takes_words(state, row) and recorded.say:
        words = follow_ups.question_in(recorded.say)
        if problem := follow_ups.problem_with(words):
            return problem
        action.state = follow_ups.worded(state, row, words)
    if recorded.say or not row.follows:
        action.update(open=row.path)
    return ""


def _take_one(action: ActionInProgress, record: Record) -> str:
    """Returns why it was not stored, if it was not."""
    state, quote = action.state, record.quote
    row, gates = _find_row(state, record)
    if row is None or row.is_private:
        return "There is no such question, or it does not apply."
    if quote is None:
        return "The person never said that. Copy their words exactly."
    question = state.question(row)
    # The questions that were open when the cited message was sent, if that is still to be dealt with.
    sent_at = [message.path for message in state.unread if message.text == quote.message]
    needs_its_card = question.needs_the_person or row.follows or (question.verbatim and not row.answer)
    if needs_its_card and row.path not in sent_at:
        return "Only the person can answer this, once they have been shown its card."
    if follow_up := _follow_up_answered(row, sent_at):
        is_declined = record.state != "answered" or follow_up.question.declined_by(quote.message)
        reply = NoValue("skipped") if is_declined else Value(quote.message)
        action.store(Change.of(follow_up, reply, said=quote.message), with_receipt=True)
        return ""
    if question.needs_the_person:
        outcome = row.accept(question.read(quote.message))
    elif record.state != "answered":
        outcome = row.accept(NoValue(record.state))
    elif record.value is None:
        outcome = row.accept(question.read_likeliest(quote.words))
    else:
        outcome = row.accept(read_value(question, record.value))
    if isinstance(outcome, Unclear):
        if outcome.cause == "limit":
            unchanged = _("“%(label)s” is unchanged.") % {"label": row.label} if row.answer else ""
            action.say(outcome.question, unchanged, then_ask="" if row.answer or gates else row.path)
        return f"The value is unclear ({outcome.cause}). Correct it, or ask: {outcome.question}"
    if state.must_explain(row, outcome):
        action.update(explained=state.explained | {row.path: state.turn})
        return (
            "It is required. Say once why it helps, and ask again. If they still cannot answer, record that."
        )
    answer = draft_answer(row, outcome)
    if row.answer and (row.answer.state, row.answer.value) == (answer.state, answer.value):
        action.update(open="" if state.open == row.path else state.open)
        return ""

    for gate in gates:
        action.store(Change(path=gate, value=True, said=quote.words, source=quote.source))
    state, change = action.state, Change.of(row, outcome, said=quote.words, source=quote.source)
    doubt = None if question.needs_the_person else doubt_about(question, outcome, quote)
    is_unasked = row.answer is not None and row.path not in sent_at
    if doubt is None and not is_unasked and (sent_at or row.path not in state.undone):
        action.store(change, with_receipt=True)
        return ""
    asked = state if row.answer else state.replace(open=row.path)
    allowed = [
        reading
        for reading in (doubt.rivals if doubt else ())
        if isinstance(row.accept(Value(reading.value)), Value)
    ]
    buttons = [offers.button_for(asked, change), *offers.buttons_for(asked, row, allowed, quote.words)]
    action.offer(
        offers.make_offer([*buttons, *([offers.button_to_keep(row)] if is_unasked else [])], row.path)
    )
    return _OFFERED


def _follow_up_answered(row: Row, sent_at: list[str]) -> Row | None:
    """Returns the follow-up that the cited message replies to. It never replaces an answer in words."""
    rows = [row] if row.follows else row.follow_up_rows if row.question.is_free_text else []
    return next((one for one in rows if one.path in sent_at), None)


def _join_corrections(action: ActionInProgress) -> None:
    """Makes one offer of several that each only ask whether to change an answer, so that one tap does."""
    waiting = action.state.offers
    if len(waiting) > 1 and all(len(one.buttons) == 2 and one.buttons[1].keeps for one in waiting):
        each = [offer.buttons[0] for offer in waiting]
        every = offers.button_for_all(action.state, [change for one in each for change in one.changes])
        action.update(offers=(offers.make_offer([every, *each, Button(label=_("Keep my answers"))], ""),))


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
