"""The ways into an interview: the public link, and personal links."""

import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from chat.conversations import (
    Conflict,
    Conversation,
    Forbidden,
    NotFound,
    Refusal,
    Visitor,
    locked,
)
from chat.interview.models import DeviceLink, Journey, PersonalLink, Version
from chat.interview.models.interviews import UTM_PARAMETERS
from chat.interview.respondent.commands import start_interview
from chat.interview.respondent.prefills import PrefillReader
from chat.interview.text import digest, storable

MAX_HIDDEN_LENGTH = 1000


class NoConsent(Refusal):
    pass


def utm_of(query: Mapping[str, str]) -> dict[str, str]:
    return {
        name.lower(): storable(query[name])[:200]
        for name in query
        if name.lower() in UTM_PARAMETERS and query[name]
    }


def hidden_in(query: Mapping[str, Any], version: Version) -> dict[str, str]:
    """Returns the values that the journey takes from its link, whose names may be in any letter case."""
    given = {str(name).lower(): value for name, value in query.items()} | dict(query)
    found = {key: given.get(key, given.get(key.lower())) for key in version.hidden}
    hidden = {
        key: text
        for key, value in found.items()
        if value is not None and (text := storable(str(value)).strip())
    }
    if long := [key for key, text in hidden.items() if len(text) > MAX_HIDDEN_LENGTH]:
        words = {"key": long[0], "limit": f"{MAX_HIDDEN_LENGTH:,}"}
        raise Refusal(_("In this link, “%(key)s” is longer than %(limit)s characters.") % words)
    return hidden


def find_link(journey: Journey, secret: str, *, lock: bool = False) -> PersonalLink:
    links = journey.personal_links.filter(digest=digest(secret))
    link = (links.select_for_update() if lock else links).first()
    if link is None or link.is_expired:
        raise NotFound(_("This link has expired or was withdrawn. Please ask for a new one."))
    return link


def check_takes_answers(journey: Journey) -> None:
    match journey.state:
        case Journey.State.CLOSED:
            raise Conflict(_("This interview has closed, and takes no new answers."))
        case Journey.State.FULL:
            raise Conflict(_("This interview has all the answers that it can take."))
        case Journey.State.SCHEDULED if journey.opens_at and journey.published:
            with timezone.override(journey.published.time_zone or None):
                when = date_format(timezone.localtime(journey.opens_at), "j F Y, H:i T")
            raise Conflict(_("This interview opens on %(when)s. Please come back then.") % {"when": when})


def check_open(visitor: Visitor, journey: Journey, link: PersonalLink | None) -> None:
    if not (link and link.interview_id):
        check_takes_answers(journey)
    if journey.personal_links_only and link is None:
        raise Forbidden(_("This interview is by invitation. Please use the link that you were sent."))
    if journey.requires_sign_in and not visitor.user.is_authenticated:
        raise Forbidden(_("Please sign in first."))


@transaction.atomic
def admit(
    visitor: Visitor,
    version: Version,
    *,
    consents: bool,
    utm: Mapping[str, str],
    hidden: Mapping[str, str] = {},
    secret: str = "",
    time_zone: str = "",
    waits: bool = False,
) -> Conversation:
    """Checks that the visitor may start an interview, and starts one.

    A personal link has one interview, which any later use of the link reopens.
    """
    link = find_link(version.journey, secret, lock=True) if secret else None
    check_open(visitor, version.journey, link)
    if link and link.interview_id:
        with locked(link.interview_id) as conversation:
            if not visitor.owns(conversation):
                if conversation.user_id is not None:
                    raise Forbidden(_("This link was used with an account. Sign in to it to go on."))
                conversation.claims.create(guest=visitor.guest)
        return conversation
    if version.consent and not consents:
        raise NoConsent(_("Please tick the box to agree before you start."))
    prefill = link.prefill if link else {}
    hidden = {**hidden, **hidden_in({key: prefill.get(key) for key in version.hidden}, version)}
    conversation = start_interview(
        visitor, version=version, utm=utm, hidden=hidden, prefill=prefill, time_zone=time_zone, waits=waits
    )
    if link:
        link.interview_id = conversation.pk
        link.save()
    return conversation


@transaction.atomic
def withdraw_link(journey: Journey, link_id: int) -> None:
    """Deletes a personal link, and shuts every browser out of its interview.

    Each of those came by this link, or was let in by one that did.
    """
    for link in journey.personal_links.select_for_update().filter(pk=link_id):
        if link.interview_id:
            with locked(link.interview_id) as conversation:
                DeviceLink.objects.filter(interview=link.interview_id).delete()
                conversation.claims.all().delete()
        link.delete()


def create_link(
    journey: Journey, *, label: str, prefill: Mapping[str, str], expires_at: datetime | None
) -> str:
    """Returns the secret."""
    assert journey.published
    typed = PrefillReader(journey.published).read(prefill)
    secret = new_secret()
    journey.personal_links.create(digest=digest(secret), label=label, prefill=typed, expires_at=expires_at)
    return secret


def new_secret() -> str:
    return secrets.token_urlsafe(24)
