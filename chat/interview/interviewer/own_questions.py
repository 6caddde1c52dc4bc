"""Stops a model from asking in its own words where that would reword a question or pass a probe's limit."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from chat.ai import Delta, Middleware, Reply, Request, Text
from chat.interview.answers.rows import Row
from chat.interview.definitions.outline import Place
from chat.interview.interviewer.follow_ups import QUESTION_MARK
from chat.interview.interviewer.state import State


def are_barred(state: State) -> bool:
    """Returns whether the model may not ask something that is none of the journey's questions.

    It looks one question ahead, since a later call of the same reply may answer the open one.
    """
    coming = list(dict.fromkeys(filter(None, [state.open_row, *state.sheet.askable[:2]])))[:2]
    answered = [*filter(None, map(state.sheet.row, state.stored_this_turn)), *coming[:1]]
    return any(row.follows or row.worded.probe for row in answered) or any(
        row.worded.verbatim for row in coming
    )


def replies_are_held(state: State) -> bool:
    """Returns whether the model's next reply must be checked before any of it is shown."""
    latest = [*map(state.sheet.row, state.stored_this_turn), state.open_row]
    return _verbatim_is_coming(state) or any(row and _is_the_last_follow_up(row) for row in latest)


def _verbatim_is_coming(state: State) -> bool:
    """Returns whether a verbatim question is open, or may be asked after this step's answers."""
    top = state.sheet.walk.top

    def is_behind_us(place: Place) -> bool:
        row = top.rows.get(place.name)
        return top.statuses.get(place.name) is False or bool(row and row.answer and row is not state.open_row)

    questions = state.sheet.spec.outline.questions
    return any(question.verbatim and not is_behind_us(place) for place, question in questions)


def _is_the_last_follow_up(row: Row) -> bool:
    probe = row.follows and row.follows.worded.probe
    return bool(row.follows and probe and len(row.follows.follow_up_rows) >= probe.most)


class DropsProseQuestions(Middleware):
    """Streams nothing, so that the tools can refuse a reply unseen, and drops a question in prose."""

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        async with aclosing(self.model.stream(request)) as events:
            async for event in events:
                if isinstance(event, Reply):
                    kept = [
                        one
                        for one in event.parts
                        if not (isinstance(one, Text) and QUESTION_MARK.search(one.text))
                    ]
                    yield replace(event, parts=tuple(kept))
