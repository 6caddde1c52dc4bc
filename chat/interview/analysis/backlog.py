"""Which interviews an analysis covers, and which of those it has yet to read."""

from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet

from chat.interview.analysis.questions import OpenQuestion, open_questions
from chat.interview.models import Analysis, Answer, Evidence, Finding, Interview, Journey


class Progress(NamedTuple):
    read: int
    failed: int
    unread: int
    to_split: int

    @property
    def left(self) -> int:
        return self.unread + self.to_split

    @property
    def done(self) -> int:
        return self.read + self.failed - self.to_split

    @property
    def total(self) -> int:
        return self.done + self.left


def answers_to(journey: Journey, question: OpenQuestion) -> QuerySet[Answer]:
    return Answer.objects.filter(
        counted_in=journey, question__in=question.answer_names, state=Answer.State.ANSWERED
    )


def covered(analysis: Analysis) -> QuerySet[Interview]:
    interviews = analysis.journey.interviews.all()
    if not analysis.question:
        completed = interviews.filter(status=Interview.Status.COMPLETED)
        return completed.filter(completed_at__gte=analysis.since) if analysis.since else completed
    if question := open_questions(analysis.journey).get(analysis.question):
        own = answers_to(analysis.journey, question).filter(interview=OuterRef("pk"))
        return interviews.filter(Exists(own), version__in=question.version_ids)
    return interviews.none()


def unread(analysis: Analysis) -> QuerySet[Interview]:
    return covered(analysis).filter(~Exists(findings_of(analysis).filter(interview=OuterRef("pk"))))


def left_to_read(analysis: Analysis) -> QuerySet[Interview]:
    """Returns the interviews still to send: the unread, the failed and those that await a split."""
    to_split = Exists(awaiting_split(analysis).filter(finding=OuterRef("pk")))
    settled = findings_of(analysis).exclude(outcome=Finding.Outcome.FAILED).filter(~to_split)
    return covered(analysis).filter(~Exists(settled.filter(interview=OuterRef("pk"))))


def awaiting_split(analysis: Analysis) -> QuerySet[Evidence]:
    return Evidence.objects.filter(
        label__analysis=analysis.pk or 0, label__is_being_split=True, awaits_split=True
    )


def findings_of(analysis: Analysis) -> QuerySet[Finding]:
    """Returns the analysis's findings. Unlike `analysis.findings`, it works for one that is not saved."""
    return Finding.objects.filter(analysis=analysis.pk or 0)


def progress_of(analysis: Analysis) -> Progress:
    counts: dict[Any, int] = dict(findings_of(analysis).values_list("outcome").annotate(count=Count("*")))
    return Progress(
        read=counts.get(Finding.Outcome.READ, 0),
        failed=counts.get(Finding.Outcome.FAILED, 0),
        unread=unread(analysis).count(),
        to_split=awaiting_split(analysis).count(),
    )
