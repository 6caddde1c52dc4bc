"""Invites a colleague to a journey, by mail or by a link."""

import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.agents import in_database
from chat.background import pause_after, send_email, task
from chat.conversations import NotFound, TooMany, tally
from chat.interview.access.activity import Action, log
from chat.interview.access.roles import abilities_of, name_of
from chat.interview.models import Journey, MemberInvitation, Role
from chat.interview.text import digest

INVITATION_DAYS = 7
MAX_INVITATIONS_A_DAY = 100


@transaction.atomic
def invite(user: Any, journey: Journey, *, email: str, role: str) -> tuple[MemberInvitation, str]:
    """Returns an invitation and its secret. It takes the place of any earlier one to that address."""
    if tally(f"invite {user.pk}", timedelta(days=1)) > MAX_INVITATIONS_A_DAY:
        raise TooMany(_("You have invited many people today. Please invite the rest tomorrow."))
    secret = secrets.token_urlsafe(24)
    journey.member_invitations.filter(email__iexact=email).delete()
    invitation = journey.member_invitations.create(
        digest=digest(secret),
        email=email,
        role=role,
        invited_by=user,
        expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
    )
    words = {"email": email, "role": invitation.get_role_display()}
    log(user, journey.pk, Action.SHARED, _("Invited %(email)s as %(role)s.") % words)
    return invitation, secret


def find_invitation(secret: str, *, lock: bool = False) -> MemberInvitation:
    """Returns the invitation, while it is fresh and whoever sent it could still send it."""
    found = MemberInvitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
    invitation = (found.select_for_update() if lock else found).first()
    if invitation is None or "change_member" not in abilities_of(
        invitation.invited_by, invitation.journey_id
    ):
        raise NotFound(
            _("This invitation has been used, withdrawn or has expired. Please ask for a new one.")
        )
    return invitation


@transaction.atomic
def accept(user: Any, secret: str) -> Journey:
    """Gives the user the invitation's role, unless they have a greater one."""
    invitation = find_invitation(secret, lock=True)
    journey = invitation.journey
    member, _is_new = journey.members.get_or_create(user=user, defaults={"role": invitation.role})
    member.role = max(member.role, invitation.role, key=Role.values.index)
    member.save()
    invitation.delete()
    log(user, journey.pk, Action.SHARED, _("Joined as %(role)s.") % {"role": member.get_role_display()})
    return journey


@task("interview.send_member_invitation", retry_seconds=5)
async def send_invitation(invitation: int, link: str, failures: int = 0) -> None:
    rows = MemberInvitation.objects.filter(pk=invitation)
    if email := await in_database(_email_for, invitation, link):
        failure = await send_email(*email)
        await in_database(rows.update, mail_problem=failure.problem if failure else "")
        if failure and not failure.is_permanent and (pause := pause_after(failures + 1)):
            job = send_invitation.configure(schedule_in={"seconds": pause})
            await in_database(job.defer, invitation=invitation, link=link, failures=failures + 1)


def _email_for(invitation_id: int, link: str) -> tuple[str, str, str] | None:
    if (invitation := MemberInvitation.objects.filter(pk=invitation_id).first()) is None:
        return None
    words = {
        "name": " ".join(name_of(invitation.invited_by).split()),
        "title": " ".join(str(invitation.journey).split()),
        "role": invitation.get_role_display(),
        "days": INVITATION_DAYS,
    }
    body = _("%(name)s has invited you to “%(title)s”, as %(role)s. This link works once, for %(days)d days:")
    return invitation.email, _("You are invited to “%(title)s”") % words, f"{body % words}\n\n{link}\n"
