"""The queue's task that writes a report. Each finished section is stored, and so reaches every open page."""

import logging
from contextlib import aclosing, suppress
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from django.db import InterfaceError, OperationalError
from procrastinate import RetryStrategy
from procrastinate.contrib.django import app

from chat.conf import setting
from chat.engine.core.model import CallSettings, ModelError
from chat.engine.core.objects import ObjectError, ObjectGeneration
from chat.engine.core.retry import Backoff
from chat.engine.core.text import clean
from chat.engine.errors import NotFound
from chat.engine.runs.journal import Superseded
from chat.engine.runs.tracing import telemetry
from chat.engine.spending.caps import Cap
from chat.engine.spending.meter import metered
from chat.engine.threads import in_database
from chat.engine.transcript.locking import locked
from chat.interview.answers.applicable_questions import Sheet
from chat.interview.definitions.reports import ReportSpec
from chat.interview.interviewer.availability import caps_for_interview, model_for
from chat.interview.models import Interview, Report, Version
from chat.interview.reports import sections
from chat.interview.reports.building import TASK

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5


@dataclass
class _Work:
    report: Report
    version: Version
    spec: ReportSpec
    sheet: Sheet
    caps: list[Cap]

    def save(self, **fields: Any) -> None:
        report = self.report
        with locked(report.interview_id):
            if not Report.objects.filter(pk=report.pk, attempt=report.attempt).update(**fields):
                raise Superseded


# The queue retries for as long as Postgres is away. `MAX_ATTEMPTS` ends a report that kills its workers.
@app.task(name=TASK, retry=RetryStrategy(wait=2))
async def write_report(conversation: str, report: int) -> None:
    with suppress(Superseded, NotFound):
        work = await in_database(_take, UUID(conversation), report)
        try:
            await _write(work)
        except (Superseded, NotFound, OperationalError, InterfaceError):
            raise
        except Exception as error:
            is_expected = isinstance(error, ModelError | ObjectError)
            logger.warning("Report %s failed: %s", report, error, exc_info=not is_expected)
            await in_database(
                work.save,
                status=Report.Status.FAILED,
                sections=[],
                problem=clean(str(error)),
                is_capped=getattr(error, "kind", "") == "cap",
            )


def _take(conversation_id: UUID, report_id: int) -> _Work:
    with locked(conversation_id) as conversation:
        report = Report.objects.filter(pk=report_id, status=Report.Status.WRITING).first()
        if report is None:
            raise Superseded
        interview = Interview.of(conversation)
        report.attempt, report.revision, report.sections = report.attempt + 1, interview.revision, []
        report.save()
        return _Work(
            report,
            interview.version,
            ReportSpec.model_validate(interview.version.report),
            interview.sheet,
            caps_for_interview(interview),
        )


async def _write(work: _Work) -> None:
    model = model_for(work.version)
    if model is None:
        raise ModelError("no-model", "No model is configured.")
    if work.report.attempt > MAX_ATTEMPTS:
        raise RuntimeError(f"The report was interrupted {MAX_ATTEMPTS} times.")
    generation = ObjectGeneration(
        metered(model, work.caps),
        sections.schema_for(work.spec),
        sections.prompt_for(work.sheet),
        instructions=sections.instructions_for(work.spec),
        settings=CallSettings(effort="medium"),
        telemetry=telemetry(conversation=str(work.report.interview_id)),
        backoff=Backoff(first_delay=setting("JOURNEY_RETRY_SECONDS")),
    )
    stored: list[dict[str, Any]] = []
    try:
        async with aclosing(generation.stream_object()) as stream:
            async for written in stream:
                finished = sections.finished_sections(work.spec, work.sheet, written)
                if finished != stored:
                    await in_database(work.save, sections=(stored := finished))
    except (ModelError, ObjectError):
        await in_database(work.save, model=model.id, **asdict(generation.usage))
        raise
    await in_database(work.save, status=Report.Status.DONE, model=model.id, **asdict(generation.usage))
