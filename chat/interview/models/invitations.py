from django.db import models
from django.db.models import Case, Q, Value, When
from django.utils.translation import gettext_lazy as _

from chat.conf import setting
from chat.interview.models.journeys import Journey
from chat.interview.models.links import PersonalLink


class Mailing(models.Model):
    """One list of people to invite, with the words and the reminders for them."""

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="mailings")
    site = models.TextField()  # What its links start with, on a site with no JOURNEY_URL.
    words = models.JSONField(default=dict)  # The operator's `subject` and `message`, by language.
    reminder_days = models.JSONField(default=list)  # Counted from the invitation.
    table = models.JSONField(null=True)  # The list as it was read, until it is sent.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()  # Those of `PersonalLink` cover it.

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def current_site(self) -> str:
        return str(setting("JOURNEY_URL") or self.site)


class InvitedAddress(models.Model):
    """A record that an address was invited to a journey.

    It outlives an erasure, so that the address is not invited again.
    """

    journey = models.ForeignKey(Journey, models.CASCADE, related_name="invited_addresses", db_index=False)
    digest = models.CharField(max_length=64)
    token = models.CharField(max_length=22, unique=True)  # In the link that unsubscribes.
    has_opted_out = models.BooleanField(default=False)
    is_withdrawn = models.BooleanField(default=False)  # So it can be invited anew, unless it has opted out.

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["journey", "digest"], name="one_invitation_per_address")
        ]

    def __str__(self) -> str:
        return self.digest[:12]


class Invitee(models.Model):
    """The person whom a personal link was mailed to. It is erased with the link."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")
        STARTED = "started", _("Started")
        COMPLETED = "completed", _("Completed")
        OPTED_OUT = "opted_out", _("Opted out")
        NOT_MAILED = "not_mailed", _("Not mailed")

    link = models.OneToOneField(PersonalLink, models.CASCADE, primary_key=True, related_name="invitee")
    mailing = models.ForeignKey(Mailing, models.CASCADE, related_name="invitees")
    address = models.OneToOneField(InvitedAddress, models.CASCADE)
    email = models.CharField(max_length=254)
    name = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=24, blank=True)
    secret = models.CharField(max_length=32)  # The link's, kept because each reminder has it again.
    mails_sent = models.PositiveSmallIntegerField(default=0)  # The invitation, and then the reminders.
    mailed_at = models.DateTimeField(null=True)  # When the latest went.
    due_at = models.DateTimeField(null=True)  # When the next is, if there is one.
    failures = models.PositiveSmallIntegerField(default=0)  # Of the next.
    problem = models.TextField(blank=True)  # Why the latest try failed.

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="invitations_due")]

    def __str__(self) -> str:
        return self.email


INVITEE_STATUS = Case(
    When(link__interview__status="completed", then=Value(Invitee.Status.COMPLETED)),
    When(address__has_opted_out=True, then=Value(Invitee.Status.OPTED_OUT)),
    When(link__interview__isnull=False, then=Value(Invitee.Status.STARTED)),
    When(~Q(problem="") & Q(due_at=None), then=Value(Invitee.Status.FAILED)),
    When(mails_sent__gt=0, then=Value(Invitee.Status.SENT)),
    When(due_at=None, then=Value(Invitee.Status.NOT_MAILED)),
    default=Value(Invitee.Status.QUEUED),
    output_field=models.TextField(),
)
