"""What staff add to interviews. It stands apart, since an interview changes only under its own lock."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.interview.models.interviews import Interview
from chat.interview.models.journeys import Journey


class Triage(models.Model):
    """Where an interview stands in the inbox. One with no row is new, and nobody's."""

    class Mark(models.TextChoices):
        NEW = "new", _("New")
        READ = "read", _("Read")
        DONE = "done", _("Done")

    interview = models.OneToOneField(Interview, models.CASCADE, primary_key=True, related_name="triage")
    mark = models.CharField(max_length=4, choices=Mark, default=Mark.NEW)
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.mark


class Tag(models.Model):
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="tags", db_index=False)
    journey = models.ForeignKey(Journey, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=40)

    class Meta:
        default_permissions = ()
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["interview", "name"], name="one_tag_per_name")]
        indexes = [models.Index(fields=["journey", "name"], name="tags_by_name")]

    def __str__(self) -> str:
        return self.name


class Note(models.Model):
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text[:50]


class SavedView(models.Model):
    """One user's filters, order and columns. The one with no name holds the columns that they last chose."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="saved_views", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=60, blank=True)
    query = models.TextField()

    class Meta:
        default_permissions = ()
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["journey", "user", "name"], name="one_view_per_name")]

    def __str__(self) -> str:
        return self.name
