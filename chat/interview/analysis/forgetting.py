"""Deletes findings in the transaction that erases or changes their words, or makes them private."""

from collections.abc import Sequence
from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from chat.interview.analysis.control import discard_results, wake
from chat.interview.analysis.excerpts import excerpt_of
from chat.interview.answers.privacy import private_names
from chat.interview.answers.storing import changed
from chat.interview.definitions.publishing import published, spec_of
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


@receiver(published)
def _forget_private(version: Version, **details: Any) -> None:
    private = private_names(version)
    analyses = Analysis.objects.filter(journey=version.journey_id).exclude(state=Analysis.State.OFF)
    for analysis in analyses.select_for_update(no_key=True).order_by("pk"):
        if analysis.question in private:
            discard_results(analysis)
            analysis.delete()
            continue
        if analysis.question:
            # In an earlier version, its words may have piped in an answer that is now private.
            versions = analysis.journey.versions.exclude(number=None)
            closed = [one for one in versions if analysis.question in private_names(one)]
            _forget(list(analysis.findings.filter(interview__version__in=closed)))
        elif _forget_summaries(analysis, private - set(analysis.private_names)):
            # Making them again costs money, which the operator should first be told.
            analysis.state, analysis.problem, analysis.retry_at = Analysis.State.MADE_PRIVATE, "", None
        analysis.private_names = sorted(private)
        analysis.save()


def _forget_summaries(analysis: Analysis, names: frozenset[str]) -> bool:
    """Deletes the summaries of interviews whose version has any of those items. Returns whether any went."""
    versions = analysis.journey.versions.exclude(number=None) if names else []
    having = [version for version in versions if names & spec_of(version).outline.by_name.keys()]
    count, _by_model = analysis.findings.filter(interview__version__in=having).only("pk").delete()
    return count > 0


def _forget(findings: Sequence[Finding]) -> None:
    """Deletes them, and each theme that a model named from their words alone."""
    if not findings:
        return
    analyses = Analysis.objects.filter(pk__in=[one.analysis_id for one in findings])
    list(analyses.select_for_update(no_key=True).order_by("pk"))
    themes = Label.objects.filter(evidence__finding__in=findings, is_by_staff=False)
    theme_ids = list(themes.values_list("pk", flat=True))
    Finding.objects.filter(pk__in=[one.pk for one in findings]).delete()
    Label.objects.filter(pk__in=theme_ids, evidence=None).delete()
