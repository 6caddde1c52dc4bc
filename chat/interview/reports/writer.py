"""The queue's task that writes a report. Each finished section is stored, and so reaches every open page."""

import logging
from collections import Counter
from contextlib import aclosing, suppress
from dataclasses import asdict, dataclass, field
from typing import Any
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.utils import translation

from chat.agents import Cap, Context, in_database
from chat.ai import Middleware, ModelError, ObjectError, Reply, stream_object
from chat.background import task
from chat.conversations import NotFound, locked
from chat.interview.agent import Interviewer
from chat.interview.answers.answer_sheet import AnswerSheet, sheet_of
from chat.interview.definitions.reports import ReportSpec
from chat.interview.interviewer.availability import model_for
from chat.interview.languages import active_language
from chat.interview.models import Interview, Report, Version
from chat.interview.reports import sections
from chat.interview.reports.building import TASK
from chat.interview.text import storable

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
RETRIES = 4


class Superseded(Exception):
    """The report is no longer being written, or another worker has taken it."""


@dataclass
class _CountsUsage(Middleware):
    usage: Counter[str] = field(default_factory=Counter)

    async def on_reply(self, reply: Reply) -> Reply:
        self.usage.update(asdict(reply.usage))
        return reply


@dataclass
class _Work:
    report: Report
    version: Version
    spec: ReportSpec
    sheet: AnswerSheet
    prompt: str
    caps: list[Cap]
    language: str

    def save(self, **fields: Any) -> None:
        report = self.report
        with locked(report.interview_id):
            if not Report.objects.filter(pk=report.pk, attempt=report.attempt).update(**fields):
                raise Superseded


# The queue retries for as long as Postgres is away. `MAX_ATTEMPTS` ends a report that kills its workers.
@task(TASK, retry_seconds=2)
async def write_report(conversation: str, report: int) -> None:
    with suppress(Superseded, NotFound):
        work = await in_database(_take, UUID(conversation), report)
        try:
            with translation.override(work.language):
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
                problem=storable(str(error)),
                is_capped=getattr(error, "kind", "") == "cap",
            )


def _take(conversation_id: UUID, report_id: int) -> _Work:
    with locked(conversation_id) as conversation:
        report = Report.objects.filter(pk=report_id, status=Report.Status.WRITING).first()
        if report is None:
            raise Superseded
        interview = Interview.of(conversation)
        spec = sheet_of(interview).spec.report
        assert spec
        report.attempt, report.revision, report.sections = report.attempt + 1, interview.revision, []
        report.save()
        return _Work(
            report,
            interview.version,
            spec,
            sheet_of(interview),
            sections.prompt_for(interview),
            Interviewer().caps(Context(conversation, Interviewer())),
            active_language(),
        )


async def _write(work: _Work) -> None:
    model = model_for(work.version)
    if model is None:
        raise ModelError("no-model", "No model is configured.")
    if work.report.attempt > MAX_ATTEMPTS:
        raise RuntimeError(f"The report was interrupted {MAX_ATTEMPTS} times.")
    counted = _CountsUsage(model)
    stream = stream_object(
        sections.schema_for(work.spec),
        work.prompt,
        model=counted,
        instructions=sections.instructions_for(work.spec),
        effort="medium",
        retries=RETRIES,
        caps=work.caps,
        conversation=work.report.interview_id,
    )
    stored: list[dict[str, Any]] = []
    try:
        async with aclosing(stream):
            async for written in stream:
                finished = sections.finished_sections(work.spec, work.sheet, written)
                if finished != stored:
                    await in_database(work.save, sections=(stored := finished))
    except (ModelError, ObjectError):
        await in_database(work.save, model=model.id, **counted.usage)
        raise
    await in_database(work.save, status=Report.Status.DONE, model=model.id, **counted.usage)
