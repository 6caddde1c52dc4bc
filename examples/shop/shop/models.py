import uuid

from django.conf import settings
from django.db import models, transaction
from django.dispatch import receiver

from chat import conversations
from chat.interview.results import Result
from chat.interview.signals import interview_completed


class Order(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)  # A guest's only key to it.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    status = models.CharField(choices=[(s, s) for s in ("paid", "shipped", "refunded")], default="paid")

    def __str__(self) -> str:
        return f"Order {self.id.hex[:6]}"

    def chat(self) -> conversations.Chat:
        return conversations.start("support", self.user, {"order": self.id}, key=f"order {self.id}")


class Stockist(models.Model):
    interview = models.UUIDField(unique=True)
    name = models.TextField()
    boxes = models.PositiveIntegerField()
    opens_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name


@receiver(models.signals.post_save, sender=Order)
def say_shipped(instance: Order, **_: object) -> None:
    if instance.status == "shipped":  # After the commit, since `refund` locks the chat before the order.
        transaction.on_commit(lambda: instance.chat().post("Your order has **shipped**.", key="shipped"))


@receiver(interview_completed)
def add_stockist(result: Result, **_: object) -> None:
    if result.slug == "stockist":
        Stockist.objects.update_or_create(interview=result.id, defaults=result.values)
