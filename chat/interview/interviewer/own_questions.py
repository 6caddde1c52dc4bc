"""Stops a model from asking in its own words where that would reword a question or pass a probe's limit."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from chat.ai import Delta, Middleware, Reply, Request, Text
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


def verbatim_is_coming(state: State) -> bool:
    """Returns whether a verbatim question is open, or may be asked after this step's answers."""
    sheet = state.sheet
    settled = {
        row.place for row in sheet.rows if row.answer and not row.frame.entry and row is not state.open_row
    }
    return any(question.verbatim and place not in settled for place, question in sheet.spec.outline.questions)


class ChecksBeforeShowing(Middleware):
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
