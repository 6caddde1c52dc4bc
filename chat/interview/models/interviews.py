from typing import Any

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from chat.conversations import Conversation
from chat.interview.models.journeys import Journey, Version

UTM_PARAMETERS = ("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "utm_id")
_PATH_LENGTH = 500  # A key and an entry's number for each level of repeats.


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
    hidden = models.JSONField(default=dict)  # The values that came with the link.
    search_text = models.TextField(blank=True)  # Its answers in one place, for the inbox.
    notified_at = models.DateTimeField(null=True, blank=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.IN_PROGRESS)
    revision = models.PositiveIntegerField(default=0)  # Counts changes to the answers.
    started_at = models.DateTimeField(auto_now_add=True)
    completed_at = models.DateTimeField(null=True, blank=True)

    # Progress through the questions, each of which goes by its path.
    open_key = models.CharField(max_length=_PATH_LENGTH, blank=True)
    turn = models.PositiveIntegerField(default=0)  # Counts the person's messages and taps.
    unrecorded = models.JSONField(default=list)  # What they typed that nothing has dealt with yet.
    misses = models.PositiveIntegerField(default=0)  # Replies to the open question that settled nothing.
    explained = models.JSONField(default=dict)  # By required question, the turn on which it was declined.
    offered = models.JSONField(default=dict)  # By question, the labels that the model suggested.
    refused = models.JSONField(default=dict)  # By question, why a value was refused, until its card says so.
    seen = models.JSONField(default=list)  # The notices and headings that have been shown.

    # The model.
    needs_model = models.BooleanField(default=False)  # This turn holds more than taps.
    noted_revision = models.PositiveIntegerField(default=0)
    noted_place = models.TextField(blank=True)
    model_steps = models.PositiveIntegerField(default=0)
    model_failures = models.PositiveIntegerField(default=0)  # In a row.
    model_rests_until = models.DateTimeField(null=True, blank=True)
    guided = models.CharField(max_length=8, choices=Guided, blank=True)

    asked_in_prose = ""  # The question that the step just taken asked in words, and not on a card.
    cached_sheet: Any = None  # See `answers.answer_sheet.sheet_of`.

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
    key = models.CharField(max_length=_PATH_LENGTH)  # Its path, such as `children[1].age`.
    revision = models.PositiveIntegerField(default=0)
    turn = models.PositiveIntegerField(default=0)
    # For counting: its journey while its question applies, and its categories as JSON ("" for Other).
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
