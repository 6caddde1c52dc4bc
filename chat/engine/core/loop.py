"""The one loop: ask the model, run its tools, and go on until there is a reason to stop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic

from chat.engine.core.agent import BaseAgent, ContextT
from chat.engine.core.calls import Call, Cause
from chat.engine.core.compaction import find_cut, summary_request
from chat.engine.core.execution import execute_all, execute_in_commit, next_batch, runs_in_commit
from chat.engine.core.files import FileSearch, files_in
from chat.engine.core.journal import Journal
from chat.engine.core.model import CallSettings, Delta, Model, ModelError, Reply, Request
from chat.engine.core.parts import File, text_of
from chat.engine.core.reply_check import check_reply
from chat.engine.core.retry import Backoff
from chat.engine.core.steps import Ending, Step, StepResult
from chat.engine.core.telemetry import Telemetry
from chat.engine.core.text import clean

MAX_INVALID_STEPS = 3
_BY_THE_PERSON = (None, Cause.TYPED_PAST, Cause.NOT_SEEN)


@dataclass(frozen=True, slots=True)
class _Ask:
    model: Model
    request: Request
    retries: int
    context_budget: int | None


_Move = _Ask | list[Call] | Ending


@dataclass
class Loop(Generic[ContextT]):
    agent: BaseAgent[ContextT]
    context: ContextT
    journal: Journal
    model: Model | None
    backoff: Backoff = field(default_factory=Backoff)
    wrap: Callable[[Model], Model] = field(default=lambda model: model)  # For each step's model.
    telemetry: Telemetry = field(default_factory=Telemetry)
    _error: ModelError | None = field(default=None, init=False)
    _failed_models: set[str] = field(default_factory=set, init=False)

    async def run(self) -> Ending:
        """Runs the agent until the run ends, and returns how it ended.

        It starts from the journal's current state, so it also resumes after a crash.
        """
        with self.telemetry.run() as failed_with:
            ending = await self._make_moves()
            if self._error:
                failed_with(self._error)
        return ending

    async def _make_moves(self) -> Ending:
        move = await self.journal.commit(self._next_move)
        while not isinstance(move, Ending):
            if isinstance(move, list):
                await execute_all(self.agent, move, self.context, self.journal, self.telemetry)
                move = await self.journal.commit(self._next_move)
                continue
            try:
                reply = await self._ask(move)
            except ModelError as error:
                move = await self.journal.commit(partial(self._recover, move.model, error))
            else:
                move = await self.journal.commit(partial(self._record, reply))
            self.journal.discard_draft()
        return move

    async def _ask(self, ask: _Ask) -> Reply:
        request, retries_made, has_rebound = await self._within_budget(ask), 0, False
        search = FileSearch()
        while True:
            request = await self.journal.load_files(request)
            try:
                reply = await self._stream(ask.model, search.apply(request))
            except ModelError as error:
                self.journal.discard_draft()
                if error.kind == "binding" and not has_rebound:
                    has_rebound = True
                    request = await self.journal.commit(
                        partial(self._retry_without_reasoning, request, error)
                    )
                elif refused := [file for file in files_in(request.messages) if file.id in error.file_ids]:
                    request = await self.journal.commit(partial(self._leave_out, refused, request, error))
                    search = FileSearch()
                elif error.may_be_a_file and search.advance(request, ask.model.id, error):
                    continue
                elif error.retryable and retries_made < ask.retries:
                    delay = self.backoff.delay(error, retries_made)
                    retries_made += 1
                    await self.journal.commit(partial(self.journal.note_failure, error, retry_in=delay))
                    await asyncio.sleep(delay)
                else:
                    raise
            else:
                if search.left_out:
                    await self.journal.commit(partial(self.journal.leave_out, search.left_out, search.reason))
                elif search.has_begun:  # This reply was made without the earlier thinking.
                    await self.journal.commit(partial(self.journal.drop_reasoning, search.reason))
                return reply

    async def _within_budget(self, ask: _Ask) -> Request:
        if not (cut := find_cut(ask.request, ask.context_budget)):
            return ask.request
        try:
            reply = await self._stream(ask.model, summary_request(ask.request, cut), is_shown=False)
            if reply.stop_reason == "refusal" or not text_of(reply.parts):
                raise ModelError("garbled", "The model gave no summary of the older turns.")
        except ModelError as error:
            # The budget is well short of the model's own limit, so this can wait for the next step.
            await self.journal.commit(partial(self.journal.note_failure, error, retry_in=None))
            return ask.request
        return await self.journal.commit(
            partial(self._compact, ask.request, cut, clean(text_of(reply.parts)))
        )

    async def _stream(self, model: Model, request: Request, *, is_shown: bool = True) -> Reply:
        with self.telemetry.step(model.id, request) as replied:
            reply = await self._gather(model, request, is_shown=is_shown)
            replied(reply)
        return reply

    async def _gather(self, model: Model, request: Request, *, is_shown: bool) -> Reply:
        began, first_token = time.monotonic(), None
        async with aclosing(model.stream(request)) as events:
            async for event in events:
                if isinstance(event, Reply):
                    seconds, author = time.monotonic() - began, event.model or model.id
                    return replace(event, model=author, seconds=seconds, first_token_seconds=first_token)
                if first_token is None and event.text:
                    first_token = time.monotonic() - began
                if is_shown:
                    self.journal.add_to_draft(
                        Delta(event.index, event.kind, clean(event.text), clean(event.tool))
                    )
        raise ModelError("connection", "The stream ended without a reply.")

    # Everything below runs inside a commit.

    def run_in_commit(self) -> Ending | None:
        """Takes the steps that need no waiting, and returns the ending if those were all.

        They are the agent's own replies, and their calls to database tools.
        """
        with self.telemetry.run():
            move = self._next_move()
            while isinstance(move, list) and runs_in_commit(self.agent, call := move[0]):
                with self.telemetry.tool(call):
                    execute_in_commit(self.agent, call, self.context, self.journal)
                move = self._next_move()
        return move if isinstance(move, Ending) else None

    def place_waiting(self) -> None:
        """Moves the waiting input into the transcript without calling the model.

        The agent's `before_step` is still called, so it sees what the person said.
        """
        self.journal.open_step(self._prepare(said=self.journal.waiting()).notes, with_waiting=True)

    def _compact(self, request: Request, cut: int, summary: str) -> Request:
        self.journal.compact(summary, keep=len(request.messages) - cut)
        return self.journal.request(request.settings)

    def _retry_without_reasoning(self, request: Request, error: ModelError) -> Request:
        self.journal.drop_reasoning(str(error))
        return self.journal.request(request.settings)

    def _leave_out(self, files: Sequence[File], request: Request, error: ModelError) -> Request:
        """Drops the files that the provider refused, and returns the request without them.

        Files are sent on every turn, so one that is refused would fail every later turn.
        """
        self.journal.leave_out(files, str(error))
        return self.journal.request(request.settings)

    def _record(self, reply: Reply) -> _Move:
        self.journal.record(check_reply(self.agent, reply, self.journal.knows_call))
        return self._next_move()

    def _recover(self, model: Model, error: ModelError) -> _Move:
        self._failed_models.add(model.id)
        self.journal.note_failure(error, retry_in=None)
        if self.journal.is_paused():
            return self._end(Ending.DONE, None)
        step = self._prepare(number=len(self.journal.steps()) + 1, failure=error)
        if not step.reply and (step.model is None or step.model.id in self._failed_models):
            return self._end(Ending.FAILED, error)
        return self._open(step)

    def _next_move(self) -> _Move:
        calls = self.journal.last_calls()
        if batch := next_batch(self.agent, calls):
            return batch
        steps = self.journal.steps()
        overruled = None
        if (
            not steps
            and any(not call.state.is_final for call in calls)
            and not self.journal.has_unread_input()
        ):
            return self._end(Ending.WAITING, None)  # It ran an approved call, and others are still open.
        if steps and not self.journal.step_is_open():
            self.agent.after_step(self.context, steps[-1])
            if any(not call.state.is_final for call in calls):  # The hook may have withdrawn a card.
                steps = [*steps[:-1], replace(steps[-1], calls=self.journal.last_calls())]
            overruled = self._ending(steps)
            if overruled and not self._is_overruled(overruled, steps):
                error = ModelError(
                    "invalid-calls", f"{MAX_INVALID_STEPS} replies in a row had invalid calls."
                )
                return self._end(overruled, error if overruled is Ending.FAILED else None)
        if self.journal.is_paused():
            return self._end(Ending.DONE, None)
        said = self.journal.waiting()
        return self._open(self._prepare(number=1 if said else len(steps) + 1, said=said, overruled=overruled))

    def _ending(self, steps: Sequence[StepResult]) -> Ending | None:
        last = steps[-1]
        if any(not call.state.is_final for call in last.calls):
            return Ending.WAITING
        if any(
            call.approval or call.questions or (call.interactive and call.cause in _BY_THE_PERSON)
            for call in last.calls
        ):
            return None  # The person has answered already, so the model must be sent the result.
        if any(call.interactive and not _is_malformed(call) for call in last.calls):
            # The agent closed a card. The model is told, but could ask again for ever without the limit.
            return Ending.STEP_LIMIT if len(steps) >= self.agent.max_steps else None
        if last.reply.stop_reason == "refusal":
            return Ending.REFUSED
        if not last.calls and last.reply.stop_reason != "paused":
            return Ending.TRUNCATED if last.reply.stop_reason == "length" else Ending.DONE
        if any(holds(steps) for holds in self.agent.stop_when):
            return Ending.DONE
        if sum(any(map(_is_malformed, s.calls)) for s in steps[-MAX_INVALID_STEPS:]) == MAX_INVALID_STEPS:
            return Ending.FAILED
        return Ending.STEP_LIMIT if len(steps) >= self.agent.max_steps else None

    def _is_overruled(self, ending: Ending, steps: Sequence[StepResult]) -> bool:
        # An agent may go briefly past the limit to finish, but cannot keep a run going for ever.
        may_go_on = ending is not Ending.WAITING and len(steps) <= self.agent.max_steps + 1
        return may_go_on and self.agent.goes_on(self.context, ending)

    def _prepare(self, **facts: Any) -> Step:
        settings = CallSettings(effort=self.agent.effort)
        step = Step(
            model=self.model,
            settings=settings,
            retries=self.backoff.retries,
            context_budget=self.agent.context_budget,
            **facts,
        )
        self.agent.before_step(self.context, step)
        return step

    def _open(self, step: Step) -> _Move:
        self.journal.open_step(step.notes, with_waiting=bool(step.said))
        if step.reply:
            return self._record(replace(step.reply, model=step.reply.model or "own"))
        if step.model is None:
            return self._end(Ending.FAILED, ModelError("no-model", "No model is configured."))
        return _Ask(
            self.wrap(step.model), self.journal.request(step.settings), step.retries, step.context_budget
        )

    def _end(self, ending: Ending, error: ModelError | None) -> Ending:
        self.journal.end(ending, error)
        self._error = error
        return ending


def _is_malformed(call: Call) -> bool:
    return call.cause in (Cause.INVALID, Cause.CUT_OFF)
