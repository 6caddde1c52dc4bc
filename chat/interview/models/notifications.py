"""Emails to staff about completed interviews and alerts, and the rules that say who gets them."""

from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.interview.models.interviews import Interview
from chat.interview.models.journeys import Journey


class MailRule(models.Model):
    """Says which completed interviews its recipients are emailed, and whether at once or in a digest."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="mail_rules")
    condition = models.TextField(blank=True)  # An expression. Blank for every interview.
    is_digest = models.BooleanField(default=False)
    hour = models.PositiveSmallIntegerField(default=8)
    time_zone = models.CharField(max_length=64, default="UTC")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        default_permissions = ()  # Those of `Journey` and `Interview` cover it.

    def __str__(self) -> str:
        return self.condition

    @property
    def addresses(self) -> list[str]:
        return sorted(recipient.address for recipient in self.recipients.all()) if self.pk else []

    @property
    def digest_time(self) -> str:
        return f"{self.hour:02}:00 {self.time_zone}"


class Recipient(models.Model):
    """One of a rule's addresses. Deleting it stops the mail that was waiting on its account."""

    rule = models.ForeignKey(MailRule, models.CASCADE, related_name="recipients", db_index=False)
    address = models.TextField()  # In lower case.

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["rule", "address"], name="one_recipient_per_address")]

    def __str__(self) -> str:
        return self.address


class Email(models.Model):
    """An email to one address, and how its sending stands."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")

    address = models.TextField()
    status = models.CharField(max_length=7, choices=Status, default=Status.PENDING)
    problem = models.TextField(blank=True)  # Why the latest try failed.
    failures = models.PositiveIntegerField(default=0)  # Since it was made or last sent again.
    ticket = models.PositiveIntegerField(default=0)  # Only the job that holds the newest may send it.
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.address


class Digest(Email):
    """One day's email to one address. What it holds is fixed before the first try to send it."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="digests", db_index=False)
    day = models.DateField()  # In the zone of the address's rule.
    message_id = models.UUIDField(default=uuid4)

    class Meta:
        default_permissions = ()  # Those of `Delivery` cover it.
        constraints = [models.UniqueConstraint(fields=["journey", "address", "day"], name="one_digest_a_day")]


class AlertEmail(Email):
    """Tells one address of one alert."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="alert_emails")
    alert = models.TextField()  # Its name in the journey.

    class Meta:
        default_permissions = ()  # Those of `Delivery` cover it.


class Notification(Email):
    """Tells one address of one completed interview, by an email of its own or in a digest."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="notifications", db_index=False)
    # Those whose rules matched. With a constraint, removing a rule could fail somebody's Confirm.
    recipients = models.ManyToManyField(Recipient, related_name="notifications", db_constraint=False)
    is_unchecked = models.BooleanField(default=False)  # Sent only because a condition could not be tested.
    is_for_digest = models.BooleanField(default=False)  # Its digest then has the status.
    digest = models.ForeignKey(Digest, models.CASCADE, null=True, related_name="notifications")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()  # Those of `Delivery` cover it.
        constraints = [models.UniqueConstraint(fields=["interview", "address"], name="one_email_per_address")]
        indexes = [
            models.Index(fields=["interview"], condition=~models.Q(problem=""), name="unsent_emails"),
            models.Index(
                fields=["address"],
                condition=models.Q(is_for_digest=True, digest=None),
                name="waiting_for_a_digest",
            ),
        ]
