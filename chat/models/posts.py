from typing import cast, get_args

from django.db import models

from chat.engine.core import parts
from chat.models.conversations import Conversation
from chat.models.transcript import Message


class Post(models.Model):
    """What the project or its staff added. It waits here until the transcript can take it."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="posts", db_index=False)
    key = models.CharField(max_length=64)
    source = models.CharField(max_length=8, choices=[(name, name) for name in get_args(parts.PostSource)])
    author = models.TextField(blank=True)
    text = models.TextField()
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="posts")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["conversation", "key"], name="one_post_per_key")]

    def __str__(self) -> str:
        return self.text[:50]

    @property
    def parts(self) -> tuple[parts.Post]:
        return (parts.Post(cast(parts.PostSource, self.source), self.text, self.author),)
