"""Makes the batches that an analysis sends to its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from chat.interview.analysis import backlog, labels
from chat.interview.analysis.excerpts import Excerpt, excerpts_of
from chat.interview.analysis.labels import MAX_PROPOSED_THEMES, MAX_THEME_PARTS, MAX_THEMES
from chat.interview.analysis.questions import open_questions
from chat.interview.analysis.text import name_key
from chat.interview.models import Analysis, Evidence, Label

INTERVIEWS_A_JOB = 1000
ANSWERS_A_CALL = 25


class Superseded(Exception):
    """The analysis was paused, edited or deleted since the batch was made."""


@dataclass
class Work:
    """What one job reads."""

    analysis: Analysis
    interview_ids: list[UUID]
    splitting: Label | None
    wording: str


@dataclass
class Batch:
    """Some interviews to read, with the analysis and its labels as they stood when it was made."""

    analysis: Analysis
    excerpts: list[Excerpt]
    labels: list[Label]
    wording: str = ""  # Of the question.
    splitting: Label | None = None
    room: int = 0  # How many themes the model may add.
    merged: Sequence[tuple[int, str]] = ()  # A label's id, and the name of a theme that was merged into it.

    @property
    def offered(self) -> list[dict[str, Any]]:
        return [
            {"name": label.name, "description": label.description}
            | ({"also": names} if (names := self._merged_into(label)) else {})
            for label in self.labels
        ]

    @property
    def labels_by_name(self) -> dict[str, Label]:
        former = {name_key(name): label for label in self.labels for name in self._merged_into(label)}
        return former | {name_key(label.name): label for label in self.labels}

    def _merged_into(self, label: Label) -> list[str]:
        return [name for label_id, name in self.merged if label_id == label.pk]


def due_analyses() -> list[int]:
    """Turns on again those whose wait is over, and returns the ids of all that are on."""
    waited = Analysis.objects.filter(retry_at__lte=timezone.now())
    waited.update(state=Analysis.State.ON, problem="", retry_at=None)
    return list(Analysis.objects.filter(state=Analysis.State.ON).values_list("pk", flat=True))


def take_work(analysis_id: int) -> Work:
    """Returns the answers of a theme that is being split, or else those that are unread."""
    found = Analysis.objects.select_related("journey__published").defer("journey__draft")
    if (analysis := found.filter(pk=analysis_id, state=Analysis.State.ON).first()) is None:
        raise Superseded
    if analysis.labels.filter(Q(is_being_split=True) | Q(is_new_part=True)).exists():
        labels.finish_split(analysis_id)
    ids: QuerySet[Any, UUID]
    if splitting := analysis.labels.filter(is_being_split=True).first():
        ids = backlog.awaiting_split(analysis).values_list("finding__interview", flat=True)
    else:
        # Ids are random, so the first themes come from a fair sample.
        ids = backlog.unread(analysis).order_by("pk").values_list("pk", flat=True)
    question = open_questions(analysis.journey).get(analysis.question)
    return Work(analysis, list(ids[:INTERVIEWS_A_JOB]), splitting, question.wording if question else "")


def make_batch(work: Work, interview_ids: Sequence[UUID]) -> Batch:
    analysis = work.analysis
    if not Analysis.objects.filter(pk=analysis.pk, revision=analysis.revision).exists():
        raise Superseded
    every = list(analysis.labels.all())
    offered, room = every, MAX_PROPOSED_THEMES - len(every)
    if work.splitting:
        offered = [label for label in every if label.is_new_part]
        are_named = any(label.is_by_staff for label in offered)
        room = 0 if are_named else min(MAX_THEME_PARTS - len(offered), MAX_THEMES - len(every))
    excerpts = excerpts_of(analysis, interview_ids)
    moved = Evidence.objects.filter(label__in=offered).exclude(merged_from="")
    merged = list(moved.order_by("merged_from").values_list("label", "merged_from").distinct())
    return Batch(analysis, excerpts, offered, work.wording, work.splitting, max(room, 0), merged)
