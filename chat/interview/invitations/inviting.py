"""Makes the personal links for a checked list, queues their mail, and withdraws them."""

import re
import secrets
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.conversations import Conflict, Refusal
from chat.interview.invitations.checking import Person, address_digest, invited_before
from chat.interview.invitations.letters import link_for
from chat.interview.invitations.sending import seconds_between_mails, wake_sender
from chat.interview.models import InvitedAddress, Invitee, Journey, Mailing, PersonalLink
from chat.interview.models.invitations import INVITEE_STATUS
from chat.interview.outbound.exports import as_csv
from chat.interview.respondent import admission
from chat.interview.text import digest, storable

MAX_REMINDERS = 3
MAX_REMINDER_DAY = 90
MAX_SUBJECT_LENGTH = 200
MAX_MESSAGE_LENGTH = 5000
_BATCH = 2000

Invitees = Any  # A queryset with a `status`, which the type checker cannot follow.


def read_reminder_days(text: str) -> list[int]:
    """Reads words such as "3, 7"."""
    parts = [part for part in re.split(r"[\s,;]+|and", text[:100]) if part]
    if len(parts) > MAX_REMINDERS or not all(
        part.isdecimal() and 1 <= int(part) <= MAX_REMINDER_DAY for part in parts
    ):
        problem = _("For reminders, give up to %(count)d numbers of days from 1 to %(most)d, such as 3, 7.")
        raise Refusal(problem % {"count": MAX_REMINDERS, "most": MAX_REMINDER_DAY})
    return sorted(set(map(int, parts)))


def read_words(subject: str, message: str) -> dict[str, str]:
    if len(subject) > MAX_SUBJECT_LENGTH or len(message) > MAX_MESSAGE_LENGTH:
        problem = _("A subject can have up to %(subject)d characters, and a message up to %(message)s.")
        raise Refusal(problem % {"subject": MAX_SUBJECT_LENGTH, "message": f"{MAX_MESSAGE_LENGTH:,}"})
    return {"subject": storable(subject).strip(), "message": storable(message).replace("\r\n", "\n").strip()}


def check_can_invite(journey: Journey) -> None:
    if journey.published is None:
        raise Conflict(_("Publish the journey first."))
    if journey.state in (Journey.State.CLOSED, Journey.State.FULL):
        raise Conflict(
            _("The journey takes no new answers, so nobody can be invited. Open it in Settings first.")
        )


@transaction.atomic
def invite(mailing: Mailing, people: Sequence[Person], *, by_mail: bool) -> int:
    """Saves the mailing with those of the people who were never invited, and returns how many they are."""
    # The lock makes two imports of one list take turns.
    journey = Journey.objects.select_for_update(no_key=True).defer("draft").get(pk=mailing.journey_id)
    check_can_invite(journey)
    invited = invited_before(journey)
    people = [one for one in people if address_digest(journey.pk, one.email) not in invited]
    mailing.table = None
    mailing.save()
    # Spread out, so that a short list that comes later need not wait for the end of a long one.
    first, gap = (
        max(timezone.now(), journey.opens_at or timezone.now()),
        timedelta(seconds=seconds_between_mails()),
    )
    for start in range(0, len(people), _BATCH):
        invitees = _with_links(mailing, people[start : start + _BATCH])
        for place, invitee in enumerate(invitees, start):
            invitee.due_at = first + place * gap if by_mail else None
        Invitee.objects.bulk_create(invitees)
    if people and by_mail:
        wake_sender()
    return len(people)


def sample_invitee(mailing: Mailing, person: Person) -> Invitee:
    """Returns an invitee who is not stored and whose links lead nowhere, for a preview of the mail."""
    own = {"email": person.email, "name": person.name, "language": person.language}
    return Invitee(mailing=mailing, address=InvitedAddress(token="example"), secret="example", **own)


def invitees_of(journey: Journey) -> Invitees:
    """Returns the journey's invitees in the order of their lists, each with its `status`."""
    return Invitee.objects.filter(mailing__journey=journey).annotate(status=INVITEE_STATUS).order_by("pk")


@transaction.atomic
def send_again(invitees: Invitees, status: str) -> int:
    """Queues the mail of those who have that status, and returns how many they are."""
    waiting = invitees.filter(status=status)
    count = Invitee.objects.filter(pk__in=waiting.values("pk")).update(
        due_at=timezone.now(), failures=0, problem=""
    )
    wake_sender()
    return count


def follow_opening(journey: Journey) -> None:
    """Has the sender look again at the invitations that wait for the journey to open."""
    waiting = Invitee.objects.filter(mailing__journey=journey, mails_sent=0, due_at__gt=timezone.now())
    waiting.update(due_at=timezone.now())


def stop_mail(journey: Journey) -> None:
    Invitee.objects.filter(mailing__journey=journey, due_at__isnull=False).update(due_at=None)


@transaction.atomic
def withdraw(invitee: Invitee) -> None:
    """Ends the link and its reminders. The address can be invited anew, unless it has opted out."""
    admission.withdraw_link(invitee.mailing.journey, invitee.pk)
    InvitedAddress.objects.filter(pk=invitee.address_id).update(is_withdrawn=True)


def links_as_csv(invitees: Invitees) -> Iterator[str]:
    """Yields a spreadsheet of their links. Those who have opted out have none there."""
    yield "\ufeff" + as_csv([["email", "name", "status", "link"]])
    ids = list(invitees.values_list("pk", flat=True))
    for start in range(0, len(ids), _BATCH):
        batch: Any = (
            invitees.filter(pk__in=ids[start : start + _BATCH])
            .select_related("address")
            .prefetch_related("mailing__journey")
        )
        yield as_csv(
            [one.email, one.name, one.status, "" if one.address.has_opted_out else link_for(one)]
            for one in batch
        )


def _with_links(mailing: Mailing, people: Sequence[Person]) -> list[Invitee]:
    journey_id, link_secrets = mailing.journey_id, [admission.new_secret() for _person in people]
    links = PersonalLink.objects.bulk_create(
        PersonalLink(
            journey_id=journey_id,
            digest=digest(secret),
            label=(one.name or one.email)[:200],
            prefill=one.prefill,
        )
        for one, secret in zip(people, link_secrets, strict=True)
    )
    fresh = [
        InvitedAddress(
            journey_id=journey_id,
            digest=address_digest(journey_id, one.email),
            token=secrets.token_urlsafe(16),
        )
        for one in people
    ]
    addresses = InvitedAddress.objects.bulk_create(
        fresh, update_conflicts=True, unique_fields=["journey", "digest"], update_fields=["is_withdrawn"]
    )
    return [
        Invitee(
            link=link,
            address=address,
            mailing=mailing,
            secret=secret,
            email=one.email,
            name=one.name,
            language=one.language,
        )
        for one, secret, link, address in zip(people, link_secrets, links, addresses, strict=True)
    ]
