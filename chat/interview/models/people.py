from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.interview.models.journeys import Journey


class Role(models.TextChoices):
    VIEWER = "viewer", _("Viewer")
    EDITOR = "editor", _("Editor")
    OWNER = "owner", _("Owner")


class Member(models.Model):
    """A user's role in one journey."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=6, choices=Role)

    class Meta:
        default_permissions = ("change",)
        constraints = [models.UniqueConstraint(fields=["journey", "user"], name="one_role_per_user")]

    def __str__(self) -> str:
        return self.role


class MemberInvitation(models.Model):
    """Gives a role to whoever accepts it first."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="member_invitations")
    digest = models.CharField(max_length=64, unique=True)  # Of the secret, which is shown once.
    email = models.EmailField()
    role = models.CharField(max_length=6, choices=Role)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    mail_problem = models.TextField(blank=True)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()  # That of `Member` covers it.

    def __str__(self) -> str:
        return self.email


class Activity(models.Model):
    """An entry in a journey's log. It outlives an erasure, so it holds no respondent's words."""

    class Action(models.TextChoices):
        VIEWED = "viewed", _("Viewed")
        EXPORTED = "exported", _("Exported")
        CHANGED = "changed", _("Changed")
        SHARED = "shared", _("Shared")  # Changed who gets the answers: people and webhooks.
        ERASED = "erased", _("Erased")

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="activity", db_index=False)
    username = models.TextField()  # As text, so that it outlives the account.
    action = models.CharField(max_length=8, choices=Action)
    what = models.TextField()
    interview_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["journey", "created_at"], name="activity_by_time")]

    def __str__(self) -> str:
        return self.what
