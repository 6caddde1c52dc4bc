"""Stores a batch's verdicts, for the interviews whose words are still those that the model read."""

from collections.abc import Sequence

from django.db import transaction

from chat.conversations import Conversation
from chat.interview.analysis.backlog import awaiting_split
from chat.interview.analysis.batches import Batch, Superseded
from chat.interview.analysis.excerpts import excerpts_of
from chat.interview.analysis.labels import MAX_THEMES
from chat.interview.analysis.text import name_key
from chat.interview.analysis.verdicts import Verdict
from chat.interview.models import Analysis, Evidence, Finding, Label


@transaction.atomic
def store(batch: Batch, verdicts: Sequence[Verdict], model_id: str) -> list[Verdict]:
    """Stores the verdicts, and returns those that must wait since their interviews are locked.

    An erasure or a change locks its conversation and then the analysis. Waiting here would deadlock with it.
    """
    same = Analysis.objects.filter(pk=batch.analysis.pk, revision=batch.analysis.revision)
    if (analysis := same.select_for_update(no_key=True).first()) is None:
        raise Superseded
    # Not by `conversations.locked`, which would count as activity and put off the retention period.
    rows = Conversation.objects.filter(pk__in=[one.excerpt.interview_id for one in verdicts])
    held = set(rows.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True))
    busy = set(rows.exclude(pk__in=held).values_list("pk", flat=True))
    digests = {one.interview_id: one.digest for one in excerpts_of(analysis, held)}
    labels = _Labels(analysis, batch.splitting)
    current = [
        one
        for one in verdicts
        if digests.get(one.excerpt.interview_id) == one.excerpt.digest and labels.still_has_those_of(one)
    ]
    if batch.splitting:
        _move_to_parts(analysis, current, labels)
    else:
        _add_findings(analysis, current, labels, model_id)
    return [one for one in verdicts if one.excerpt.interview_id in busy]


class _Labels:
    """An analysis's labels. A proposed theme is saved only with the first quote that backs it."""

    def __init__(self, analysis: Analysis, splitting: Label | None) -> None:
        self.analysis, self.splitting = analysis, splitting
        self.by_name = {name_key(label.name): label for label in analysis.labels.all()}

    def still_has_those_of(self, verdict: Verdict) -> bool:
        return all(label.pk is None or name_key(label.name) in self.by_name for label, _ in verdict.quotes)

    def evidence(self, finding_id: int, verdict: Verdict) -> list[Evidence]:
        return [
            Evidence(finding_id=finding_id, label=label, quote=said)
            for named, said in verdict.quotes
            if (label := self._saved(named)) and label != self.splitting
        ]

    def _saved(self, label: Label) -> Label | None:
        key = name_key(label.name)
        if key not in self.by_name and len(self.by_name) < MAX_THEMES:
            self.by_name[key] = self.analysis.labels.create(
                name=label.name, description=label.description, is_new_part=self.splitting is not None
            )
        return self.by_name.get(key)


def _add_findings(analysis: Analysis, verdicts: list[Verdict], labels: _Labels, model_id: str) -> None:
    by_interview = {one.excerpt.interview_id: one for one in verdicts}
    # A worker that was given up for dead may have stored some.
    stored = set(analysis.findings.filter(interview__in=by_interview).values_list("interview", flat=True))
    findings = Finding.objects.bulk_create(
        Finding(
            analysis=analysis,
            interview_id=pk,
            outcome=one.outcome,
            digest=one.excerpt.digest,
            model=model_id,
            summary=one.summary,
            quote=one.summary_quote,
        )
        for pk, one in by_interview.items()
        if pk not in stored
    )
    evidence = [row for one in findings for row in labels.evidence(one.pk, by_interview[one.interview_id])]
    Evidence.objects.bulk_create(evidence, ignore_conflicts=True)


def _move_to_parts(analysis: Analysis, verdicts: list[Verdict], labels: _Labels) -> None:
    """Moves each answer from the theme that is being split. One that fits no part stays."""
    by_interview = {one.excerpt.interview_id: one for one in verdicts}
    waiting = awaiting_split(analysis).filter(finding__interview__in=by_interview)
    parts = {
        pk: labels.evidence(finding_id, by_interview[interview_id])
        for pk, finding_id, interview_id in waiting.values_list("pk", "finding", "finding__interview")
    }
    Evidence.objects.bulk_create([row for rows in parts.values() for row in rows], ignore_conflicts=True)
    Evidence.objects.filter(pk__in=[pk for pk, rows in parts.items() if rows]).delete()
    Evidence.objects.filter(pk__in=parts).update(awaits_split=False)
