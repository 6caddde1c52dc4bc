"""Deletes findings in the transaction that erases or changes their words, or makes them private."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from chat.interview.analysis.control import discard_results, wake
from chat.interview.analysis.excerpts import excerpt_of
from chat.interview.answers.becoming_private import made_private
from chat.interview.answers.privacy import private_names
from chat.interview.answers.storing import changed
from chat.interview.models import Analysis, Finding, Interview, Label, Version


@receiver(pre_delete, sender=Interview)
def _forget_erased(instance: Interview, **details: Any) -> None:
    _forget(list(instance.findings.all()))


@receiver(changed)
def _forget_changed(interview: Interview, **details: Any) -> None:
    findings = interview.findings.select_related("analysis")
    stale = [one for one in findings if one.digest != excerpt_of(interview, one.analysis.question).digest]
    _forget(stale)
    for finding in stale:
        if finding.analysis.is_on:
            wake(finding.analysis_id)


@receiver(made_private)
def _forget_private(version: Version, interviews: QuerySet[Interview], **details: Any) -> None:
    analyses = Analysis.objects.filter(journey=version.journey_id).exclude(state=Analysis.State.OFF)
    for analysis in analyses.select_for_update(no_key=True).order_by("pk"):
        if not analysis.question:
            _forget_summaries(analysis, interviews)
        elif analysis.question in private_names(version):
            discard_results(analysis)
            analysis.delete()
        else:
            # In an earlier version, its words may have piped in an answer that is now private.
            versions = version.journey.versions.exclude(number=None)
            closed = [one for one in versions if analysis.question in private_names(one)]
            _forget(list(analysis.findings.filter(interview__version__in=closed)))


def _forget_summaries(analysis: Analysis, interviews: QuerySet[Interview]) -> None:
    """Deletes the interviews' summaries, and pauses the analysis.

    Making them again costs money, which the operator should first be told.
    """
    count, _by_model = analysis.findings.filter(interview__in=interviews).only("pk").delete()
    if count:
        analysis.state, analysis.problem, analysis.retry_at = Analysis.State.MADE_PRIVATE, "", None
        analysis.revision += 1  # This stops a job that is running.
        analysis.save()


def _forget(findings: Sequence[Finding]) -> None:
    """Deletes the findings, and each theme that a model named from their words alone."""
    if not findings:
        return
    analyses = Analysis.objects.filter(pk__in=[one.analysis_id for one in findings])
    list(analyses.select_for_update(no_key=True).order_by("pk"))
    themes = Label.objects.filter(evidence__finding__in=findings, is_by_staff=False)
    theme_ids = list(themes.values_list("pk", flat=True))
    Finding.objects.filter(pk__in=[one.pk for one in findings]).delete()
    Label.objects.filter(pk__in=theme_ids, evidence=None).delete()
