from django.db import models
from django.db.models import Q

from chat.engine.core.steps import Ending
from chat.models.conversations import Conversation


class Run(models.Model):
    """The work between an input from the person and the next pause. Active until it has an ending."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="runs")
    job_id = models.BigIntegerField(null=True)
    # Incremented by each worker that takes the run, so that the worker before can no longer commit.
    attempt = models.PositiveIntegerField(default=0)
    stop_requested = models.BooleanField(default=False)
    retries = models.PositiveIntegerField(default=0)  # Of the open step.
    ending = models.CharField(max_length=16, blank=True, choices=[(e.value, e.value) for e in Ending])
    failure = models.CharField(max_length=16, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conversation"], condition=Q(ending=""), name="one_active_run")
        ]
        indexes = [models.Index(fields=["ended_at"], condition=~Q(ended_at=None), name="runs_by_end")]

    def __str__(self) -> str:
        return f"Run {self.pk}"


class Incident(models.Model):
    """Something that went wrong in a run, in detail that only staff see."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="incidents")
    kind = models.CharField(max_length=16)
    detail = models.TextField()
    retry_in = models.FloatField(null=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.kind
