"""The queue's tasks that keep each analysis up to date.

What is left to do is found from the tables, so no job holds any state. A crash repeats only the calls in
flight.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.utils import timezone
from procrastinate.contrib.django import app

from chat.agents import in_database
from chat.ai import Model, ModelError, ObjectError
from chat.background import task
from chat.interview.analysis import summarising, theming
from chat.interview.analysis.batches import (
    ANSWERS_A_CALL,
    INTERVIEWS_A_JOB,
    Batch,
    Superseded,
    Work,
    due_analyses,
    make_batch,
    take_work,
)
from chat.interview.analysis.caps import caps_for
from chat.interview.analysis.control import TASK, model_of, wake
from chat.interview.analysis.storing import store
from chat.interview.analysis.verdicts import Verdict
from chat.interview.models import Analysis, Finding
from chat.interview.text import storable

logger = logging.getLogger(__name__)

MAX_FAILURES_IN_A_ROW = 5
SUMMARIES_AT_ONCE = 4
_REST = timedelta(minutes=5)  # While the model cannot be reached.
_WAITS_FOR_A_LOCK = (0.1, 0.3, 1, 3)


class UnusableReplies(Exception):
    """The model has failed at too many interviews in a row."""


@app.periodic(cron="* * * * *")
@task("interview.wake_analyses", queueing_lock="journey.analyses")
async def wake_analyses(timestamp: int = 0) -> None:
    for pk in await in_database(due_analyses):
        await in_database(wake, pk)


@task(TASK)
async def analyse(analysis: int) -> None:
    with suppress(Superseded):
        work = await in_database(take_work, analysis)
        if not work.interview_ids:
            return
        try:
            await _Reader(work, _model_for(work)).read_all()
        except (Superseded, OperationalError, InterfaceError):
            raise
        except Exception as error:
            is_expected = isinstance(error, ModelError | UnusableReplies)
            logger.warning("Analysis %s stopped: %s", analysis, error, exc_info=not is_expected)
            await in_database(_stop, work.analysis, error)
        else:
            if work.splitting or len(work.interview_ids) == INTERVIEWS_A_JOB:
                await in_database(wake, analysis)


@dataclass
class _Reader:
    work: Work
    model: Model
    failures_in_a_row: int = 0
    problem: str = ""

    async def read_all(self) -> None:
        ids, has_themes = self.work.interview_ids, bool(self.work.analysis.question)
        size = ANSWERS_A_CALL if has_themes else SUMMARIES_AT_ONCE
        for start in range(0, len(ids), size):
            some = ids[start : start + size]
            if has_themes:  # In turn, since each batch needs the themes of the one before.
                await self._read(some)
                continue
            # All are awaited, so that replies which have been paid for are stored.
            for error in await asyncio.gather(*(self._read([pk]) for pk in some), return_exceptions=True):
                if error:
                    raise error

    async def _read(self, ids: Sequence[UUID]) -> None:
        """Reads a batch. Each answer that the model passes over or gets wrong has one more try, alone."""
        whole = await in_database(make_batch, self.work, ids)
        batch = replace(whole, excerpts=[one for one in whole.excerpts if one.content])
        verdicts = await self._ask(batch) if batch.excerpts else []
        dealt_with = {one.excerpt.interview_id for one in verdicts}
        missed = [one for one in batch.excerpts if one.interview_id not in dealt_with]
        if verdicts:
            self.failures_in_a_row = 0
        if missed and len(ids) == 1:
            verdicts, missed = [Verdict(missed[0], Finding.Outcome.FAILED)], []
            self.failures_in_a_row += 1
        empty = [Verdict(one, Finding.Outcome.EMPTY) for one in whole.excerpts if not one.content]
        await self._store(batch, verdicts + empty)
        if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise UnusableReplies(self.problem or "Its replies could not be used.")
        for excerpt in missed:
            await self._read([excerpt.interview_id])

    async def _ask(self, batch: Batch) -> list[Verdict]:
        ask = theming.find_themes if batch.analysis.question else summarising.summarise
        self.problem = ""
        try:
            return await ask(batch, self.model, caps_for(batch.analysis.journey))
        except ObjectError:
            return []
        except ModelError as error:
            if error.kind != "request" or error.status not in (400, 413):
                raise
            self.problem = str(error)  # These answers may be too long for the model, and others not.
            return []

    async def _store(self, batch: Batch, verdicts: list[Verdict]) -> None:
        """Stores the verdicts. An interview that stays locked is left unread, for a later job."""
        for seconds in (0, *_WAITS_FOR_A_LOCK):
            if verdicts:
                await asyncio.sleep(seconds)
                verdicts = await in_database(store, batch, verdicts, self.model.id)


def _model_for(work: Work) -> Model:
    if model := model_of(work.analysis.journey):
        return model
    raise ModelError("no-model", "No AI is set up.")


def _stop(analysis: Analysis, error: Exception) -> None:
    now, state, retry_at = timezone.localtime(), Analysis.State.FAILED, None
    if isinstance(error, ModelError) and error.kind == "cap":
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        state, retry_at = Analysis.State.CAPPED, midnight + timedelta(days=1)
    elif isinstance(error, ModelError) and (error.retryable or error.kind == "no-model"):
        state, retry_at = Analysis.State.UNREACHABLE, now + _REST
    same = Analysis.objects.filter(pk=analysis.pk, revision=analysis.revision)
    same.update(state=state, problem=storable(str(error))[:300], retry_at=retry_at)
