"""Summaries, tags and themes, as the inbox, the exports and the API give them."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from chat.interview.models import Analysis, Finding

SUMMARY, THEMES = "ai_summary", "ai_themes"
_SEPARATOR = "; "


class ModelFindings:
    """What a model made of a journey's interviews. A journey that uses none of it gets no key or column."""

    def __init__(self, journey_id: int | None) -> None:
        analyses = Analysis.objects.filter(journey=journey_id).exclude(state=Analysis.State.OFF)
        self._questions = dict(analyses.order_by("pk").values_list("pk", "question"))
        self.has_summaries = "" in self._questions.values()
        self.themed = [name for name in self._questions.values() if name]

    def of(self, interview_ids: Iterable[UUID]) -> dict[UUID, dict[str, Any]]:
        """Returns the keys that each interview gains. What has not been read is None."""
        found: dict[UUID, dict[str, Any]] = {pk: self._unread() for pk in interview_ids}
        findings = Finding.objects.filter(
            analysis__in=self._questions, interview__in=found, outcome=Finding.Outcome.READ
        )
        for finding in findings.prefetch_related("evidence__label"):
            labels = [{"name": one.label.name, "quote": one.quote} for one in finding.evidence.all()]
            if question := self._questions[finding.analysis_id]:
                found[finding.interview_id][THEMES][question] = labels
            else:
                summary = {"text": finding.summary, "quote": finding.quote, "tags": labels}
                found[finding.interview_id][SUMMARY] = {**summary, "model": finding.model}
        return found

    def headings(self, labels: Mapping[str, str]) -> dict[str, str]:
        """Returns each column's code with its heading. `labels` are the questions', by name."""
        headings = {SUMMARY: _("Summary (by AI)"), "ai_tags": _("Tags (by AI)")} if self.has_summaries else {}
        return headings | {
            f"{THEMES}.{name}": _("Themes of %(name)s (by AI)") % {"name": labels.get(name, name)}
            for name in self.themed
        }

    def cells_of(self, interview_ids: Iterable[UUID]) -> dict[UUID, dict[str, str]]:
        """Returns each interview's text for those columns, in their order."""
        return {pk: self._cells(keys) for pk, keys in self.of(interview_ids).items()}

    def _cells(self, keys: dict[str, Any]) -> dict[str, str]:
        summary = keys.get(SUMMARY) or {}
        cells = {SUMMARY: summary.get("text", ""), "ai_tags": _names(summary.get("tags"))}
        themes = {f"{THEMES}.{name}": _names(keys[THEMES][name]) for name in self.themed}
        return (cells if self.has_summaries else {}) | themes

    def _unread(self) -> dict[str, Any]:
        keys: dict[str, Any] = {SUMMARY: None} if self.has_summaries else {}
        return keys | ({THEMES: dict.fromkeys(self.themed)} if self.themed else {})


def _names(labels: list[dict[str, str]] | None) -> str:
    return _SEPARATOR.join(label["name"] for label in labels or ())
