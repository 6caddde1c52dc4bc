from django.db import models

from chat.interview.models.interviews import Interview
from chat.models import Claim


class DeviceLink(models.Model):
    """Lets another browser claim an interview."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="device_links")
    digest = models.CharField(max_length=64, unique=True)  # Of the secret, which is shown once.
    expires_at = models.DateTimeField()
    claims = models.ManyToManyField(
        Claim, related_name="+"
    )  # Those made with it, which go when it is revoked.

    def __str__(self) -> str:
        return self.digest[:12]
