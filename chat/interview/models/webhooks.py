import base64
import secrets
from urllib.parse import urlsplit

from django.core.validators import URLValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.interview.models.interviews import Interview
from chat.interview.models.journeys import Journey


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"


class Webhook(models.Model):
    class WhyOff(models.TextChoices):
        GONE = "gone", _("It answered 410 Gone.")
        FAILING = "failing", _("It accepted nothing for four days.")
        REFUSED = "refused", _("Slack no longer takes messages at its address.")

    class Format(models.TextChoices):
        STANDARD = "standard"
        SLACK = "slack"

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="webhooks")
    url = models.CharField(_("address"), max_length=500, validators=[URLValidator(["http", "https"])])
    format = models.CharField(max_length=8, choices=Format, default=Format.STANDARD)
    secret = models.CharField(_("signing secret"), max_length=64, default=new_secret)
    active = models.BooleanField(_("on"), default=True)
    why_off = models.CharField(max_length=7, choices=WhyOff, blank=True)  # Blank if staff switched it off.
    paused_until = models.DateTimeField(null=True, blank=True)  # The receiver said that it is overloaded.

    def __str__(self) -> str:
        return self.host

    @property
    def is_slack(self) -> bool:
        return self.format == self.Format.SLACK

    @property
    def host(self) -> str:
        """What can be shown of its address, the rest of which often holds a secret."""
        return urlsplit(self.url).hostname or ""


class Delivery(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="deliveries")
    conversation_revision = models.PositiveBigIntegerField()  # The transaction that it tells of.
    message_id = models.CharField(max_length=40, default=new_message_id)
    event = models.CharField(max_length=32)
    payload = models.TextField()
    status = models.CharField(max_length=9, choices=Status, default=Status.PENDING)
    failures = models.PositiveIntegerField(default=0)  # Since it was made or last replayed.
    ticket = models.PositiveIntegerField(default=0)  # Only the job that holds the newest may send it.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = _("deliveries")

    def __str__(self) -> str:
        return self.message_id


class Attempt(models.Model):
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="attempts")
    status_code = models.PositiveSmallIntegerField(null=True)
    problem = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.problem or str(self.status_code)
