from django.db import models

from chat.models.conversations import Conversation


class Account(models.Model):
    """What has been spent on the model under one cap: in a day, or over the life of a conversation."""

    scope = models.CharField(max_length=16)
    key = models.CharField(max_length=64)
    day = models.DateField()  # `date.min` for a lifetime.
    conversation = models.OneToOneField(Conversation, models.CASCADE, null=True, related_name="account")
    tokens = models.BigIntegerField(default=0)
    cost = models.DecimalField(max_digits=18, decimal_places=8, default=0)  # In US dollars.
    unpriced_tokens = models.BigIntegerField(default=0)  # If there are any, the true cost is unknown.
    # For calls in flight. What a crashed worker reserved stays reserved, since it may have been spent.
    reserved_tokens = models.BigIntegerField(default=0)
    reserved_cost = models.DecimalField(max_digits=18, decimal_places=8, default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "key", "day"], name="one_account_a_day")]

    def __str__(self) -> str:
        return f"{self.scope} {self.key}"


class CapAlert(models.Model):
    """A record that staff have been told that a cap was reached on that day."""

    scope = models.CharField(max_length=16)
    name = models.CharField(max_length=64, blank=True)
    day = models.DateField()
    mail_problems = models.JSONField(default=dict)  # Why its email has not gone, by address.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "name", "day"], name="one_alert_a_day")]

    def __str__(self) -> str:
        return f"{self.scope} {self.name}".strip()
