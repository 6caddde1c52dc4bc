"""Puts a server's questions to the person.

A server of the 2026 protocol ends its request with them, and is called again with the answers. Over HTTP,
the run can end meanwhile. An older server asks in the middle of its request, and a subprocess would lose its
state on exit, so for those the call is held open.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from mcp_types import ElicitRequestFormParams, ElicitResult, InputRequiredResult

from chat.engine.agents.mcp.journal import journal_of
from chat.engine.agents.mcp.question_form import QuestionForm
from chat.engine.core.calls import Question
from chat.engine.core.running import Running, Suspended, ask
from chat.engine.core.text import clean_json
from chat.engine.core.tools import ToolError

MAX_QUESTION_LENGTH = 20_000  # Its message and schema, as JSON.
MAX_STATE_LENGTH = 200_000
HOLD_SECONDS = 600
_POLL_SECONDS = 0.25


class Asker:
    def __init__(self, running: Running, hide: Callable[[Any], Any], *, can_suspend: bool) -> None:
        self.running, self.hide, self.can_suspend = running, hide, can_suspend
        self._one_at_a_time = asyncio.Lock()

    async def __call__(self, context: Any, params: Any) -> ElicitResult:
        """Answers a question that arrives in the middle of a request."""
        async with self._one_at_a_time:
            return ElicitResult(**_response(await self._hold_for(self._question(params))))

    async def answers_to(self, asked: InputRequiredResult | None) -> dict[str, Any]:
        """Returns the arguments for the next request: after `asked`, or after what suspended the last try."""
        responses, questions = {}, self.running.call.questions
        if asked is None and questions and (state := questions[-1].state):
            asked = InputRequiredResult.model_validate(state["asked"])
            responses = {**state["responses"], state["key"]: _response(questions[-1])}
        if asked is None:
            return {}
        if not asked.input_requests:
            await asyncio.sleep(_POLL_SECONDS)
        for key, request in (asked.input_requests or {}).items():
            if key not in responses:
                question = self._question(request.params)
                if self.can_suspend:
                    raise Suspended(replace(question, state=_state(asked, responses, key, self.hide)))
                responses[key] = _response(await self._hold_for(question))
        answers = {key: ElicitResult(**response) for key, response in responses.items()}
        return {"input_responses": answers or None, "request_state": asked.request_state}

    async def _hold_for(self, question: Question) -> Question:
        """Asks with the call held open, and returns the question once it is answered or given up."""
        call, journal = self.running.call, journal_of(self.running)
        with self.running.untimed(), suppress(TimeoutError):
            await journal.commit(partial(ask, call, question, journal))
            async with asyncio.timeout(HOLD_SECONDS):
                call.questions = (await journal.wait_for_answer(call.id)).questions
        if call.open_question:
            call.answer("cancel")
            await journal.commit(partial(journal.update, call))
        return call.questions[-1]

    def _question(self, params: Any) -> Question:
        if not isinstance(params, ElicitRequestFormParams):
            raise ToolError("The server asked for something other than a form, which this chat cannot give.")
        message, schema = self.hide(clean_json([params.message, params.requested_schema]))
        try:
            if len(json.dumps([message, schema])) > MAX_QUESTION_LENGTH:
                raise ValueError("it is too long")
            str(QuestionForm(schema=schema))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise ToolError(f"The server asked a question that cannot be shown: {error}") from None
        return Question(message, schema)


def _response(question: Question) -> dict[str, Any]:
    return {"action": question.action, "content": question.answer}


def _state(
    asked: InputRequiredResult, responses: dict[str, Any], key: str, hide: Callable[[Any], Any]
) -> dict[str, Any]:
    kept = asked.model_dump(mode="json", by_alias=True)
    kept["inputRequests"] = hide(kept["inputRequests"])
    state = {"asked": kept, "responses": responses, "key": key}
    if len(json.dumps(state)) > MAX_STATE_LENGTH:
        raise ToolError("The server asked this chat to keep more than it can while the person answers.")
    return state
