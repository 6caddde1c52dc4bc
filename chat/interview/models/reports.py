from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from chat.interview.models.interviews import Interview


class Report(models.Model):
    class Status(models.TextChoices):
        WRITING = "writing", _("Being written")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="reports")
    revision = models.PositiveIntegerField()  # Of the answers that it was written from.
    status = models.CharField(max_length=8, choices=Status, default=Status.WRITING)
    attempt = models.PositiveIntegerField(default=0)  # Fences off a worker that was given up for dead.
    sections = models.JSONField(default=list)
    problem = models.TextField(blank=True)  # For staff.
    is_capped = models.BooleanField(default=False)  # It failed at a spending cap.
    model = models.CharField(max_length=200, blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["interview"], condition=Q(status="writing"), name="one_report_at_once"
            )
        ]

    def __str__(self) -> str:
        return f"Report {self.pk}"
