"""What a model has made of a journey's answers: summaries with tags, and themes."""

from django.db import models

from chat.interview.models.interviews import Interview
from chat.interview.models.journeys import Journey

MAX_LABEL_LENGTH = 60
MAX_LABEL_DESCRIPTION_LENGTH = 300


class Analysis(models.Model):
    """One question's themes, or with no question the summaries. Its row is the lock on all that it holds."""

    class State(models.TextChoices):
        OFF = "off"
        ON = "on"
        PAUSED = "paused"
        CAPPED = "capped"
        UNREACHABLE = "unreachable"
        FAILED = "failed"
        MADE_PRIVATE = "made_private"  # Paused, since a question became private and summaries were deleted.

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="analyses", db_index=False)
    question = models.TextField(blank=True)  # A place's name, such as `children.age`.
    state = models.CharField(max_length=12, choices=State, default=State.OFF)
    problem = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)
    since = models.DateTimeField(null=True)  # Interviews that were completed before it get no summary.
    revision = models.PositiveIntegerField(default=0)  # Counts edits, which void the replies under way.

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["journey", "question"], name="one_analysis_per_question")
        ]

    def __str__(self) -> str:
        return self.question or "summaries"

    @property
    def is_in_use(self) -> bool:
        return self.state != self.State.OFF

    @property
    def is_on(self) -> bool:
        return self.state == self.State.ON


class Label(models.Model):
    """A theme, or one of the operator's tags for summaries."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=MAX_LABEL_LENGTH)
    description = models.CharField(max_length=MAX_LABEL_DESCRIPTION_LENGTH, blank=True)
    is_by_staff = models.BooleanField(default=False)  # One that a model named goes with its last quote.
    is_being_split = models.BooleanField(default=False)
    is_new_part = models.BooleanField(default=False)  # Of the theme that is being split.

    class Meta:
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Finding(models.Model):
    """What an analysis made of one interview. An interview with none is still to be read."""

    class Outcome(models.TextChoices):
        READ = "read"
        EMPTY = "empty"  # It has nothing that a model may be sent.
        FAILED = "failed"

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="findings", db_index=False)
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="findings")
    outcome = models.CharField(max_length=6, choices=Outcome)
    digest = models.CharField(max_length=64)  # Of the words that it was made from.
    model = models.CharField(max_length=200, blank=True)
    summary = models.TextField(blank=True)
    quote = models.TextField(blank=True)  # It backs the summary.

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["analysis", "interview"], name="one_finding_per_interview")
        ]

    def __str__(self) -> str:
        return self.outcome


class Evidence(models.Model):
    """The person's own words, by which their interview has a label."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="evidence", db_index=False)
    label = models.ForeignKey(Label, models.CASCADE, related_name="evidence", db_index=False)
    quote = models.TextField()
    awaits_split = models.BooleanField(default=False)
    # The name of the theme that it had before a merge. It stands here so that it goes with the person.
    merged_from = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)

    class Meta:
        default_permissions = ()
        ordering = ["id"]
        indexes = [
            models.Index(fields=["label", "id"], name="evidence_by_label"),
            models.Index(
                fields=["label", "merged_from"], condition=~models.Q(merged_from=""), name="merged_evidence"
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["finding", "label"], name="one_quote_per_label")]

    def __str__(self) -> str:
        return self.quote[:50]
