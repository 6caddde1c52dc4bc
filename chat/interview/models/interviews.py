from collections.abc import Sequence
from datetime import datetime
from functools import cached_property, lru_cache

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from chat.conversations import Conversation
from chat.interview.answers.applicable_questions import Sheet
from chat.interview.models.journeys import Journey, Question, Version


class Interview(models.Model):
    """Changed only with its conversation's row locked."""

    class Status(models.TextChoices):
        IN_PROGRESS = "in_progress", _("In progress")
        REVIEW = "review", _("In review")
        COMPLETED = "completed", _("Completed")

    class Guided(models.TextChoices):
        NO_MODEL = "no-model", _("No model is set up")
        DOWN = "down", _("The model is unavailable")
        LIMIT = "limit", _("A limit was reached")

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True)
    version = models.ForeignKey(Version, models.PROTECT, related_name="interviews")
    # None for a preview, which keeps it out of results, webhooks and mail.
    journey = models.ForeignKey(Journey, models.PROTECT, null=True, related_name="interviews", db_index=False)
    utm = models.JSONField(default=dict)
    search_text = models.TextField(blank=True)  # Its answers in one place, for the inbox.
    notified_at = models.DateTimeField(null=True, blank=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.IN_PROGRESS)
    revision = models.PositiveIntegerField(default=0)  # Counts changes to the answers.
    started_at = models.DateTimeField(auto_now_add=True)
    completed_at = models.DateTimeField(null=True, blank=True)

    # The place.
    open_key = models.CharField(max_length=64, blank=True)
    turn = models.PositiveIntegerField(default=0)  # Counts the person's messages and taps.
    unrecorded = models.JSONField(default=list)  # What they typed that nothing has dealt with yet.
    misses = models.PositiveIntegerField(default=0)  # Replies to the open question that settled nothing.
    explained = models.JSONField(default=dict)  # By required question, the turn on which it was declined.
    offered = models.JSONField(default=dict)  # By question, the labels that the model suggested.

    # The model.
    needs_model = models.BooleanField(default=False)  # This turn holds more than taps.
    noted_revision = models.PositiveIntegerField(default=0)
    noted_place = models.TextField(blank=True)
    model_steps = models.PositiveIntegerField(default=0)
    model_failures = models.PositiveIntegerField(default=0)  # In a row.
    model_rests_until = models.DateTimeField(null=True, blank=True)
    guided = models.CharField(max_length=8, choices=Guided, blank=True)

    class Meta:
        indexes = [
            # The dashboard reads only this.
            models.Index(
                fields=["journey", "started_at", "conversation"],
                include=["status", "open_key", "completed_at"],
                name="interviews_by_start",
            )
        ]

    def __str__(self) -> str:
        return str(self.conversation_id)

    @staticmethod
    def of(conversation: Conversation) -> "Interview":
        """One instance for as long as the conversation's, so all of a transaction sees the same changes."""
        cache = Interview._meta.get_field("conversation").remote_field
        if not cache.is_cached(conversation):
            for found in Interview.objects.filter(pk=conversation.pk).select_related("version", "journey"):
                found.conversation = conversation  # Which also makes it `conversation.interview`.
                if found.journey:
                    found.version.journey = found.journey
        interview: Interview = getattr(conversation, "interview")  # noqa: B009  Hidden from mypy by the layers.
        return interview

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet(
            _questions(self.version_id, self.version.created_at),
            {answer.key: answer for answer in self.answers.all()},
        )

    @property
    def open_question(self) -> Question | None:
        return next((question for question in self.sheet.remaining if question.key == self.open_key), None)


class AnswerFields(models.Model):
    class State(models.TextChoices):
        ANSWERED = "answered", _("Answered")
        SKIPPED = "skipped", _("Skipped")
        UNKNOWN = "unknown", _("Don’t know")

    class Source(models.TextChoices):
        TAPPED = "tapped", _("Tapped")
        TYPED = "typed", _("Typed")
        FILE = "file", _("From a file")
        PREFILLED = "prefilled", _("Prefilled")
        STAFF = "staff", _("By staff")

    state = models.CharField(max_length=8, choices=State)
    value = models.JSONField(null=True, blank=True)
    said = models.TextField(blank=True)
    source = models.CharField(max_length=9, choices=Source)
    recorded_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True


class Answer(AnswerFields):
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="answers", db_index=False)
    key = models.CharField(max_length=64)
    revision = models.PositiveIntegerField(default=0)
    turn = models.PositiveIntegerField(default=0)
    # For counting: its journey for as long as its question applies, and its labels as JSON ("" for Other).
    counted_in = models.ForeignKey(
        Journey, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    picks = models.CharField(max_length=2000, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["counted_in", "key", "picks"], condition=~Q(picks=""), name="answers_by_pick"
            )
        ]
        constraints = [models.UniqueConstraint(fields=["interview", "key"], name="one_answer_per_key")]

    def __str__(self) -> str:
        return self.key


class AnswerChange(AnswerFields):
    """Every value that an answer has had, the present one included."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="history")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.said[:50]


@lru_cache(100)
def _questions(version_id: int, created_at: datetime) -> Sequence[Question]:
    """A version never changes. The time tells it from one with the same id in a restored database."""
    return tuple(Question.objects.filter(version=version_id))
