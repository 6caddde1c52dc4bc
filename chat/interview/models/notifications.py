from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.interview.models.interviews import Interview


class Notification(models.Model):
    """The email about one completed interview to one address."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="notifications", db_index=False)
    address = models.TextField()
    status = models.CharField(max_length=7, choices=Status, default=Status.PENDING)
    problem = models.TextField(blank=True)  # Why the latest try failed.
    failures = models.PositiveIntegerField(default=0)  # Since it was made or last sent again.
    ticket = models.PositiveIntegerField(default=0)  # Only the job that holds the newest may send it.
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        default_permissions = ()  # Those of `Delivery` cover it.
        constraints = [models.UniqueConstraint(fields=["interview", "address"], name="one_email_per_address")]
        indexes = [models.Index(fields=["interview"], condition=~models.Q(problem=""), name="unsent_emails")]

    def __str__(self) -> str:
        return self.address
