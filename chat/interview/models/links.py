from django.db import models
from django.utils import timezone

from chat.interview.models.interviews import Interview
from chat.interview.models.journeys import Journey


class DeviceLink(models.Model):
    """Lets another browser claim an interview."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="device_links")
    digest = models.CharField(max_length=64, unique=True)  # Of the secret, which is shown once.
    expires_at = models.DateTimeField()
    claims = models.ManyToManyField(
        "chat.Claim", related_name="+"
    )  # Those made with it, which go when it is revoked.

    def __str__(self) -> str:
        return self.digest[:12]


class CopyOffer(models.Model):
    """Lets the reader of an address ask for a copy of an interview's answers."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="copy_offers")
    digest = models.CharField(max_length=64, unique=True)
    address = models.CharField(max_length=254)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest[:12]


class PersonalLink(models.Model):
    """An invitation for one person. It is erased with the interview that it starts."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="personal_links")
    digest = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=200)  # Who it is for.
    prefill = models.JSONField(default=dict)  # By question, as staff typed it.
    expires_at = models.DateTimeField(null=True)
    interview = models.OneToOneField(Interview, models.CASCADE, null=True, related_name="personal_link")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.label

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
