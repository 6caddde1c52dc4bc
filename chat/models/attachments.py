import uuid
from typing import Any

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from chat.engine.core.parts import File
from chat.models.conversations import Conversation


class Attachment(models.Model):
    """A file that a person sent. Its bytes are in Django's default storage, and never change."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=100)
    media_type = models.CharField(max_length=32)
    size = models.PositiveIntegerField()
    pages = models.PositiveIntegerField(default=0)
    path = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def part(self) -> File:
        return File(str(self.pk), self.name, self.media_type, self.size, self.pages)

    def read(self) -> bytes:
        """Returns the file's bytes. Raises `OSError` if the storage has lost any of them."""
        with default_storage.open(self.path) as stored:
            data: bytes = stored.read()
        if len(data) != self.size:
            raise OSError(f"{self.path} has {len(data)} bytes, not {self.size}.")
        return data


# A signal, because a cascade from a conversation or a user calls no code of ours.
@receiver(post_delete, sender=Attachment)
def _remove_bytes(instance: Attachment, using: str, **_: Any) -> None:
    def remove() -> None:
        default_storage.delete(instance.path)

    transaction.on_commit(remove, using=using, robust=True)
