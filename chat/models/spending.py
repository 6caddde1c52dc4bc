from django.db import models

from chat.engine.core.model import Usage
from chat.models.conversations import Conversation
from chat.models.runs import Run


class Charge(models.Model):
    """The ledger's entry for one model call of a conversation, whether or not it gave a reply."""

    # With no constraints, so that a call which ends as its chat is deleted still counts against the caps.
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, db_constraint=False, related_name="charges"
    )
    run = models.ForeignKey(
        Run, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    model = models.TextField()
    outcome = models.CharField(max_length=16)  # "replied", "stopped", "carried-over" or a kind of failure.
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    cache_read_tokens = models.BigIntegerField()
    cache_write_tokens = models.BigIntegerField()
    estimated_tokens = models.BigIntegerField()  # Those of the above that the provider did not report.
    web_searches = models.PositiveIntegerField()
    cost = models.DecimalField(max_digits=18, decimal_places=8, null=True)  # In US dollars. Null if unpriced.
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.model} {self.outcome}"

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens)


class Account(models.Model):
    """The ledger's running total under one cap: for a day, or for the life of a conversation."""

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
