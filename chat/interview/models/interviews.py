from typing import Any

from django.db import models
from django.db.models import Func, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from chat.conversations import Conversation, save_with
from chat.interview.models.journeys import Journey, Version
from chat.sql import Select

UTM_PARAMETERS = ("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "utm_id")
_WHY_GUIDED = {
    "no-model": _("No model is set up"),
    "down": _("The model is unavailable"),
    "limit": _("A limit was reached"),
}
_PATH_LENGTH = 500  # A key and an entry's number for each level of repeats.


class Interview(models.Model):
    """One person's pass through a version of a journey. Change it only with its conversation's row locked."""

    class Status(models.TextChoices):
        IN_PROGRESS = "in_progress", _("In progress")
        REVIEW = "review", _("In review")
        COMPLETED = "completed", _("Completed")

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True)
    version = models.ForeignKey(Version, models.PROTECT, related_name="interviews")
    # None for a preview and while it `is_waiting`, which keeps it out of results, webhooks and mail.
    journey = models.ForeignKey(Journey, models.PROTECT, null=True, related_name="interviews", db_index=False)
    language = models.CharField(max_length=24, blank=True)  # Its conversation's, kept here for exports.
    utm = models.JSONField(default=dict)
    hidden = models.JSONField(default=dict)  # The values that came with the link.
    search_text = models.TextField(blank=True)  # Its answers in one place, for the inbox.
    derived = models.JSONField(default=dict)  # Its computed and hidden values and its ending, for the inbox.
    # The follow-ups that were asked or are due, by path: the model's words, or "" for the operator's.
    follow_ups = models.JSONField(default=dict)
    alerts = models.JSONField(default=dict)  # Those that were raised, by name. See `answers.alerts`.
    entered_by = models.TextField(blank=True)  # The member of staff who filled it in for the person.
    notified_at = models.DateTimeField(null=True, blank=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.IN_PROGRESS)
    revision = models.PositiveIntegerField(default=0)  # Counts changes to the answers.
    stamp = models.UUIDField(
        null=True
    )  # Replaced at every write to the answers. See `answers.recent_sheets`.
    started_at = models.DateTimeField(auto_now_add=True)
    completed_at = models.DateTimeField(null=True, blank=True)
    started_on = models.DateField()  # By the person's clock. Expressions take it for today.

    state = models.JSONField(default=dict)  # An `interviewer.state.State`.
    # The open question, in a column that the index can hold.
    open_key = models.GeneratedField(
        expression=Coalesce(KT("state__open"), Value(""), output_field=models.TextField()),
        output_field=models.TextField(),
        db_persist=True,
    )

    cached_sheet: Any = None  # See `answers.answer_sheet.sheet_of`.
    keeps_its_sheet = False  # True if it was reached through its conversation, and not as one of a list.

    class Meta:
        indexes = [
            # Most counts read only this.
            models.Index(
                fields=["journey", "started_at", "conversation"],
                include=["status", "open_key", "completed_at"],
                name="interviews_by_start",
            )
        ]

    def __str__(self) -> str:
        return str(self.conversation_id)

    def save_with_conversation(self) -> None:
        """Saves the interview once, when the lock ends, since several hooks change it in one transaction."""
        save_with(self.conversation, self)

    @property
    def is_waiting(self) -> bool:
        """Whether a guest has posted the start form and done nothing since. See `answers.beginning`."""
        return self.journey_id is None and not self.version.is_preview

    @property
    def guided(self) -> str:
        """Why guided mode stands in for the model, if it does."""
        return str(self.state.get("model", {}).get("guided", ""))

    @property
    def why_guided(self) -> str:
        return str(_WHY_GUIDED.get(self.guided, ""))

    @staticmethod
    def of(conversation: Conversation) -> "Interview":
        """Returns the conversation's interview.

        It is cached on the conversation, so all of a transaction sees the same changes.
        """
        cache = Interview._meta.get_field("conversation").remote_field
        if not cache.is_cached(conversation):
            for found, version, journey in _WITH_JOURNEY(conversation.pk):
                found.conversation = conversation  # Which also makes it `conversation.interview`.
                found.version, version.journey = version, journey
                found.journey = journey if found.journey_id else None
        interview: Interview = getattr(conversation, "interview")  # noqa: B009  Hidden from mypy by the layers.
        interview.keeps_its_sheet = True
        return interview


_WITH_JOURNEY = Select(
    [Interview, Version, Journey],
    """FROM interview_interview JOIN interview_version ON interview_version.id = version_id
    JOIN interview_journey ON interview_journey.id = interview_version.journey_id
    WHERE conversation_id = %s""",
    # These grow with the journey.
    defer=[Journey._meta.get_field(name) for name in ("draft", "final_keys", "doubts", "losses")],
)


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
    receipt = models.PositiveIntegerField(
        null=True, blank=True
    )  # The depth of the message that has its Undo.
    # For counting: its journey while its question applies, and its categories as JSON ("" for Other).
    counted_in = models.ForeignKey(
        Journey, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    picks = models.CharField(max_length=2000, blank=True)
    # For the inbox to filter and sort by. See `answers.indexing`.
    question = models.GeneratedField(  # Its path without entries' numbers, such as `children.age`.
        expression=Func(
            "key",
            Value(r"\[\d+\]"),
            Value(""),
            Value("g"),
            function="regexp_replace",
            output_field=models.TextField(),
        ),
        output_field=models.TextField(),
        db_persist=True,
    )
    number = models.FloatField(null=True)
    search_text = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["counted_in", "question", "picks"],
                include=["interview", "number"],
                name="answers_by_question",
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
