from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.text import camel_case_to_spaces, capfirst
from django.utils.translation import gettext as _

from chat.interview.parsing import QUESTION_TYPES


class Journey(models.Model):
    slug = models.SlugField(unique=True)
    published = models.OneToOneField("Version", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.published.title if self.published else self.slug

    def get_absolute_url(self) -> str:
        return reverse("interview:start", args=[self.slug])


class Version(models.Model):
    """A journey as it was published. It never changes, so an interview keeps the one it started on."""

    class Pace(models.TextChoices):
        MODEL = "model"
        QUICK = "quick"

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    greeting = models.TextField(blank=True)
    pace = models.CharField(max_length=8, choices=Pace, default=Pace.MODEL)
    resume = models.BooleanField(default=True)
    files = models.BooleanField(default=False, db_default=False)
    report = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["journey", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.title} ({self.number})"


class Question(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="questions")
    position = models.PositiveIntegerField()
    key = models.CharField(max_length=64)
    type = models.CharField(max_length=8, choices=[(name, name) for name in QUESTION_TYPES], default="text")
    question = models.CharField(max_length=1000)
    label = models.CharField(max_length=100, blank=True)
    why = models.TextField(blank=True)
    required = models.BooleanField(default=True)
    options = models.JSONField(default=list, blank=True)  # Each has a label and a description.
    multi = models.BooleanField(default=False)
    other = models.BooleanField(default=True)
    suggest = models.BooleanField(default=False)
    when = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["version", "key"], name="one_question_per_key")]

    def __str__(self) -> str:
        return self.label or capfirst(camel_case_to_spaces(self.key).replace("_", " ").replace("-", " "))

    @property
    def card_options(self) -> list[dict[str, Any]]:
        """Empty for a question that is asked in prose."""
        if self.type == "yes_no" and not self.options:
            return [{"label": _("Yes"), "description": None}, {"label": _("No"), "description": None}]
        return list(self.options)

    @property
    def labels(self) -> list[str]:
        return [option["label"] for option in self.card_options]

    @property
    def has_fixed_options(self) -> bool:
        return bool(self.card_options) and not self.suggest
