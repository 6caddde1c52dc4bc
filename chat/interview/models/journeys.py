import hashlib

from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _


class Journey(models.Model):
    """A form that is asked as a conversation.

    Its settings take effect at once. What it asks is in its versions.
    """

    class State(models.TextChoices):
        DRAFT = "draft", _("Draft")
        SCHEDULED = "scheduled", _("Opens later")
        OPEN = "open", _("Open")
        FULL = "full", _("Full")
        CLOSED = "closed", _("Closed")

    slug = models.SlugField(unique=True)
    published = models.OneToOneField("Version", models.SET_NULL, null=True, blank=True, related_name="+")
    draft = models.JSONField(null=True, blank=True)  # A journey file that may still have mistakes.
    draft_revision = models.PositiveIntegerField(default=0)
    final_keys = models.JSONField(default=dict, blank=True)  # The paths that the draft's new items last got.
    doubts = models.JSONField(default=dict, blank=True)  # Translations to check. See `translating.doubts`.
    losses = models.JSONField(default=list, blank=True)  # What an import could not carry over to the draft.
    closed = models.BooleanField(default=False)
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    max_responses = models.PositiveIntegerField(null=True, blank=True, validators=[MinValueValidator(1)])
    personal_links_only = models.BooleanField(default=False)
    requires_sign_in = models.BooleanField(default=False)
    mails_links = models.BooleanField(default=False)  # Whether a respondent can ask for one, to finish later.
    mails_copies = models.BooleanField(default=False)  # And for a copy of their answers.
    listed = models.BooleanField(default=False)
    notify = models.TextField(blank=True)
    retention_days = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)]
    )
    logo_digest = models.CharField(max_length=32, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.published.title if self.published else (self.draft or {}).get("title") or self.slug

    def get_absolute_url(self) -> str:
        return reverse("interview:start", args=[self.slug])

    @cached_property
    def completed_count(self) -> int:
        return self.interviews.filter(status="completed").count()

    @property
    def state(self) -> "Journey.State":
        now = timezone.now()
        if self.published_id is None:
            return self.State.DRAFT
        if self.closed or (self.closes_at and self.closes_at <= now):
            return self.State.CLOSED
        if self.opens_at and now < self.opens_at:
            return self.State.SCHEDULED
        is_full = self.max_responses and self.completed_count >= self.max_responses
        return self.State.FULL if is_full else self.State.OPEN

    @property
    def is_open(self) -> bool:
        return self.state is self.State.OPEN

    @property
    def recipients(self) -> list[str]:
        return self.notify.replace(",", " ").replace(";", " ").split()


class BundledJourney(models.Model):
    """A record that a bundled journey was loaded, so that it does not come back once deleted or renamed."""

    slug = models.SlugField(primary_key=True)

    def __str__(self) -> str:
        return self.slug


class Logo(models.Model):
    journey = models.OneToOneField(Journey, models.CASCADE, primary_key=True)
    media_type = models.CharField(max_length=16)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.media_type


class Version(models.Model):
    """A journey as it was published. It never changes, so an interview keeps the one it started on."""

    class Pace(models.TextChoices):
        MODEL = "model"
        QUICK = "quick"

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(null=True)  # None for a preview.
    format = models.PositiveSmallIntegerField(default=1)
    language = models.CharField(max_length=24, blank=True)
    languages = models.JSONField(default=list, blank=True)  # Those that it is translated into.
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    greeting = models.TextField(blank=True)
    name = models.CharField(max_length=100, blank=True)
    tone = models.TextField(blank=True)
    background = models.TextField(blank=True)
    consent = models.TextField(blank=True)
    accent = models.CharField(max_length=7, blank=True)
    pace = models.CharField(max_length=8, choices=Pace, default=Pace.MODEL)
    model = models.CharField(max_length=200, blank=True)
    resume = models.BooleanField(default=True)
    files = models.BooleanField(default=False)
    time_zone = models.CharField(max_length=64, blank=True)
    hidden = models.JSONField(default=list, blank=True)
    embed = models.JSONField(default=list, blank=True)  # The origins that may frame it.
    report = models.JSONField(null=True, blank=True)
    # Each name that has been private, with the id of the last published version so far in which it was.
    last_private = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["journey", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.title} ({self.number})"

    @property
    def consent_digest(self) -> str:
        """A hash of the consent's words.

        The start page posts it, so that a tick counts only for the words that it stood beside.
        """
        return hashlib.sha256(self.consent.encode()).hexdigest()[:16]

    @property
    def all_languages(self) -> list[str]:
        return [self.language, *self.languages] if self.language else []

    @property
    def is_preview(self) -> bool:
        return self.number is None


class QuestionList(models.Model):
    """A version's `questions`, as its file has them. They can run to megabytes, so they stand apart."""

    version = models.OneToOneField(Version, models.CASCADE, primary_key=True, related_name="+")
    items = models.JSONField()
    translations = models.JSONField(default=dict)  # Of all its words. See `definitions.translations`.
    fhir = models.JSONField(null=True, blank=True)  # The file's key of that name.

    def __str__(self) -> str:
        return str(self.version_id)


class Picture(models.Model):
    """An image that a journey's file embeds, kept where a page can fetch it by its digest."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=32)
    media_type = models.CharField(max_length=16)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "journey"], name="one_picture_per_digest")]

    def __str__(self) -> str:
        return self.digest
