"""The mail that a respondent can ask for: a link to finish later, and a copy of their answers.

Anybody can type any address. So the first mail has only the operator's words and Journey's, and answers go
only to an address whose reader has asked for them.
"""

import re
import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Literal
from uuid import UUID, uuid4

from django.urls import reverse
from django.utils import timezone
from django.utils.encoding import punycode
from django.utils.translation import gettext as _

from chat.agents import in_database
from chat.background import can_send_mail, pause_after, send_email, task
from chat.conversations import (
    Conflict,
    NotFound,
    Refusal,
    TooMany,
    Visitor,
    locked,
    network_of,
    snapshot,
    tally,
)
from chat.interview.answers.answer_sheet import interview_of
from chat.interview.answers.privacy import private_names, shareable_answers
from chat.interview.definitions.publishing import worded_version
from chat.interview.models import CopyOffer, Interview, Invitee
from chat.interview.respondent.commands import locked_interview
from chat.interview.respondent.devices.commands import LINK_DAYS, create_link
from chat.interview.respondent.mail.addresses import is_an_address
from chat.interview.respondent.mail.letters import Letter
from chat.interview.text import digest

# In a day.
MAX_MAILS_AN_INTERVIEW = 6
MAX_MAILS_AN_ADDRESS = 4
MAX_MAILS_A_NETWORK = 200
MAX_MAILS_A_JOURNEY = 2000

Kind = Literal["link", "offer", "copy"]


def offered_mail(interview: Interview) -> str:
    """Returns "link" or "copy", if the person can ask for that now."""
    journey = interview.version.journey
    if interview.version.is_preview or not can_send_mail():
        return ""
    if interview.status == Interview.Status.COMPLETED:
        return "copy" if journey.mails_copies else ""
    return "link" if journey.mails_links else ""


def invited_address(interview: Interview) -> str:
    return Invitee.objects.filter(link__interview=interview).values_list("email", flat=True).first() or ""


def ask_for_mail(visitor: Visitor, conversation_id: UUID, *, address: str, site: str) -> Kind:
    """Queues the mail that is on offer, and returns which kind went."""
    with locked_interview(visitor, conversation_id) as interview:
        if not (offered := offered_mail(interview)):
            raise Conflict(_("This interview sends no email."))
        if not is_an_address(address := address.strip()):
            raise Refusal(_("That is not an email address. Please check it."))
        _count(interview, address, {f"network {network_of(visitor.address)}": MAX_MAILS_A_NETWORK})
        if offered == "link":
            path = reverse("interview:redeem", args=[create_link(visitor, conversation_id)])
            return _enqueue(interview, "link", address, site, path)
        if address.casefold() == invited_address(interview).casefold():
            return _enqueue(interview, "copy", address, site)
        token = offer_token(interview, address)
        return _enqueue(interview, "offer", address, site, reverse("interview:copy", args=[token]))


def offer_token(interview: Interview, address: str) -> str:
    token, expires_at = secrets.token_urlsafe(24), timezone.now() + timedelta(days=LINK_DAYS)
    interview.copy_offers.create(digest=digest(token), address=address, expires_at=expires_at)
    return token


def find_offer(token: str) -> tuple[Interview, str]:
    """Returns the interview and the address that a mailed offer of a copy is for."""
    fresh = CopyOffer.objects.filter(expires_at__gt=timezone.now(), interview__journey__mails_copies=True)
    if (offer := fresh.filter(digest=digest(token)).first()) is None:
        raise NotFound(_("This link has expired or was withdrawn. Please ask for a new one."))
    return offer.interview, offer.address


def take_offer(token: str, *, site: str) -> None:
    found, address = find_offer(token)
    with locked(found.pk) as conversation:
        _count(interview_of(conversation), address, {})
        _enqueue(interview_of(conversation), "copy", address, site)


@task("interview.send_requested_mail", retry_seconds=5)
async def send_requested_mail(
    conversation: str, kind: Kind, address: str, site: str, path: str, name: str, failures: int = 0
) -> None:
    try:
        email = await in_database(_email, UUID(conversation), kind, site, path)
    except NotFound:
        return
    failure = await send_email(address, **email, message_id=f"<{name}@journey.invalid>")
    if failure and not failure.is_permanent and (pause := pause_after(failures + 1)):
        job = send_requested_mail.configure(schedule_in={"seconds": pause})
        same = {"conversation": conversation, "kind": kind, "address": address, "site": site, "path": path}
        await in_database(job.defer, **same, name=name, failures=failures + 1)


def _count(interview: Interview, address: str, limits: dict[str, int]) -> None:
    local, _at, domain = address.casefold().rpartition("@")
    mailbox = re.sub(r"\+.*|\.", "", local)  # Many hosts deliver all such spellings to one person.
    limits = {
        f"interview {interview.pk}": MAX_MAILS_AN_INTERVIEW,
        f"address {mailbox}@{punycode(domain)}": MAX_MAILS_AN_ADDRESS,
        **limits,
        f"journey {interview.journey_id}": MAX_MAILS_A_JOURNEY,
    }
    if any(tally(f"mail {key}", timedelta(days=1)) > limit for key, limit in limits.items()):
        raise TooMany(_("No more emails can be sent today. Your answers are saved, and you can print them."))


def _enqueue(interview: Interview, kind: Kind, address: str, site: str, path: str = "") -> Kind:
    send_requested_mail.defer(
        conversation=str(interview.pk), kind=kind, address=address, site=site, path=path, name=uuid4().hex
    )
    return kind


def _email(conversation_id: UUID, kind: Kind, site: str, path: str) -> Mapping[str, Any]:
    with snapshot(conversation_id) as conversation:
        return _letter(interview_of(conversation), kind, site, site + path).as_email()


def _letter(interview: Interview, kind: Kind, site: str, link: str) -> Letter:
    version = worded_version(interview.version)
    words = {"title": version.title, "days": LINK_DAYS}
    your_answers = _("Your answers to “%(title)s”") % words
    if kind == "copy":
        paragraphs = [_("Here is the copy that you asked for.")]
        if private_names(interview.version):
            paragraphs.append(_("Private answers are not sent by email."))
        return Letter(version, site, your_answers, paragraphs, shareable_answers(interview))
    small_print = (
        _("The link works for %(days)d days. If you did not ask for this email, you can ignore it.") % words
    )
    if kind == "link":
        subject, button = _("Finish “%(title)s”") % words, _("Continue")
        text = _("Your answers so far are saved. Pick up where you left off.")
    else:
        subject, button = your_answers, _("Send me the copy")
        text = _(
            "Somebody asked for a copy of their answers to be sent to this address. "
            "If it was you, please confirm."
        )
    return Letter(version, site, subject, [text], button=button, link=link, small_print=small_print)
