"""Keeps a model's own wording off the page while a verbatim question is still to be asked."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from chat.ai import Delta, Middleware, Reply, Request, Text
from chat.interview.interviewer.follow_ups import QUESTION_MARK
from chat.interview.interviewer.state import State


def has_one_coming(state: State) -> bool:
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
