"""What the HTTP API keeps: its tokens, and the ids that clients choose for chats and messages."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.models.conversations import Conversation
from chat.models.transcript import Input

MAX_ID_LENGTH = 200


class Token(models.Model):
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("user")
    )
    name = models.CharField(_("name"), max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # The secret's last characters, to tell tokens apart.
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    used_on = models.DateField(_("last used"), null=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")
        default_permissions = ["view", "change", "delete"]

    def __str__(self) -> str:
        return f"{self.name} …{self.ending}".strip()


class ClientChat(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    client_id = models.CharField(max_length=MAX_ID_LENGTH)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "client_id"], name="one_chat_per_client_id")]

    def __str__(self) -> str:
        return self.client_id


class ClientMessage(models.Model):
    """The id that an API client gave to an input. An edit keeps the id, so several inputs can share one."""

    input = models.OneToOneField(Input, models.CASCADE, primary_key=True, related_name="client")
    client_id = models.CharField(max_length=MAX_ID_LENGTH)

    def __str__(self) -> str:
        return self.client_id
