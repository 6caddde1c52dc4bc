"""Starting, pausing and clearing an analysis. The caller checks the permission."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from procrastinate.contrib.django import app
from procrastinate.exceptions import AlreadyEnqueued

from chat.ai import Model, get_model
from chat.conversations import Conflict
from chat.interview.analysis.backlog import findings_of
from chat.interview.interviewer.availability import model_for
from chat.interview.models import Analysis, Evidence, Finding, Interview, Journey

TASK = "interview.analyse"


def analysis_of(journey: Journey, question: str = "") -> Analysis:
    """Returns the journey's analysis of that question, which is unsaved if there has never been one."""
    return journey.analyses.filter(question=question).first() or Analysis(journey=journey, question=question)


def model_of(journey: Journey) -> Model | None:
    """Returns the model that reads its results: the published version's, or until there is one the site's."""
    return model_for(journey.published) if journey.published else get_model()


@contextmanager
def editing(analysis: Analysis) -> Iterator[Analysis]:
    """Yields the analysis as it now stands, locked, and saves it. Replies that are under way are voided."""
    with transaction.atomic():
        locked, _is_new = Analysis.objects.select_for_update(no_key=True).get_or_create(
            journey=analysis.journey, question=analysis.question
        )
        yield locked
        locked.revision += 1
        locked.save()
        if locked.is_on:
            wake(locked.pk)


def start(analysis: Analysis, *, only_new: bool = False) -> None:
    """Turns the analysis on, or resumes it. Interviews that the model failed at get another try."""
    with editing(analysis) as locked:
        if not locked.is_in_use:
            locked.since = timezone.now() if only_new else None
        findings_of(locked).filter(outcome=Finding.Outcome.FAILED).delete()
        _turn_on(locked)


def start_again(analysis: Analysis) -> None:
    with editing(analysis) as locked:
        discard_results(locked)
        locked.since = None
        _turn_on(locked)


def pause(analysis: Analysis) -> None:
    with editing(analysis) as locked:
        if locked.is_in_use:
            locked.state, locked.problem, locked.retry_at = Analysis.State.PAUSED, "", None


def turn_off(analysis: Analysis) -> None:
    with editing(analysis) as locked:
        discard_results(locked)
        locked.state, locked.problem, locked.retry_at, locked.since = Analysis.State.OFF, "", None, None


def discard_results(analysis: Analysis) -> None:
    """Deletes all that the model made. The operator's tags stay. Call it with the analysis locked."""
    Evidence.objects.filter(label__analysis=analysis).delete()
    analysis.findings.only("pk").delete()
    if analysis.question:
        analysis.labels.all().delete()


def request_summary(interview: Interview) -> None:
    """Has a completed interview summed up at once, if its journey has that on."""
    summaries = Analysis.objects.filter(journey=interview.journey_id, question="", state=Analysis.State.ON)
    for pk in summaries.values_list("pk", flat=True):
        wake(pk)


def wake(analysis_id: int) -> None:
    """Enqueues its job after the commit, unless one is waiting. The lock runs one at a time."""
    transaction.on_commit(partial(_enqueue, analysis_id), robust=True)


def _enqueue(analysis_id: int) -> None:
    lock = f"journey.analysis.{analysis_id}"
    with suppress(AlreadyEnqueued):
        app.configure_task(TASK, lock=lock, queueing_lock=lock, priority=-1).defer(analysis=analysis_id)


def _turn_on(analysis: Analysis) -> None:
    journey = analysis.journey
    if not (journey.published and model_of(journey)):
        raise Conflict(_("This needs a published journey, and an AI that is set up on this site."))
    analysis.state, analysis.problem, analysis.retry_at = Analysis.State.ON, "", None
