"""Journeys and interviews in the HTTP API."""

from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from pydantic import BaseModel

from chat.conversations import Conversation, Forbidden, NotFound, Refusal, Visitor
from chat.interview.access.activity import Action, log_once
from chat.interview.access.roles import abilities_of, journeys_for, site_abilities
from chat.interview.answers.answer_sheet import ending_of
from chat.interview.definitions.publishing import document_of, worded_version
from chat.interview.definitions.translations import as_file
from chat.interview.languages import in_best_language
from chat.interview.models import Interview, Journey, Version
from chat.interview.outbound.columns import Columns
from chat.interview.outbound.findings import ModelFindings
from chat.interview.outbound.payload import describe
from chat.interview.respondent import admission, commands
from chat.interview.respondent.files import answer_file, check_and_log_read
from chat.interview.text import storable
from chat.views import Caller, Paging, endpoint, read_body


class Confirmation(BaseModel):
    revision: int


def start_for_client(visitor: Visitor, body: dict[str, Any]) -> Conversation:
    version = _published(Journey.objects.all(), body["journey"]).published
    assert version
    with in_best_language(version.all_languages, str(body.get("language") or "")):
        return _admit(visitor, worded_version(version), body)


def _admit(visitor: Visitor, version: Version, body: dict[str, Any]) -> Conversation:
    secret, consents = str(body.get("link") or ""), body.get("consent") is True
    if not isinstance(given := body.get("hidden") or {}, dict):
        raise Refusal("hidden must be an object, with a value for each name.")
    hidden = admission.hidden_in(given, version)
    try:
        conversation = admission.admit(
            visitor,
            version,
            consents=consents,
            utm={},
            hidden=hidden,
            secret=secret,
            time_zone=str(body.get("timeZone") or ""),
        )
    except admission.NoConsent:
        raise Refusal(f"Send `consent: true` once the person has agreed to this: {version.consent}") from None
    if not visitor.owns(conversation):
        raise Forbidden("That link was used in a browser, so its interview cannot go on here.")
    return conversation


@endpoint("GET")
def journeys(request: HttpRequest, caller: Caller) -> dict[str, Any]:
    allowed, paging = _allowed(caller, "view_journey"), Paging.of(request)
    published = allowed.exclude(published=None).select_related("published").order_by("pk")
    rows = list(published.filter(pk__gt=paging.after_number)[: paging.limit + 1])
    results = [
        {**as_file(document_of(row.published)), "version": row.published.number, "closed": row.closed}
        for row in rows[: paging.limit]
        if row.published
    ]
    return Paging.page_of(request, results, rows[-2].pk if len(rows) > paging.limit else None)


@endpoint("GET")
def interviews(request: HttpRequest, caller: Caller, slug: str) -> dict[str, Any]:
    allowed, paging = _allowed(caller, "view_interview"), Paging.of(request)
    journey = _published(allowed, slug)
    columns = Columns(journey)
    found = journey.interviews.filter(_after(paging.after), version__in=list(columns.versions))
    if status := request.GET.get("status"):
        if status not in Interview.Status.values:
            raise Refusal(f"status must be one of: {', '.join(Interview.Status.values)}.")
        found = found.filter(status=status)
    rows = list(
        found.select_related("personal_link__invitee").order_by("started_at", "pk")[: paging.limit + 1]
    )
    columns.fill_sheets(rows)
    log_once(caller.user, journey.pk, Action.EXPORTED, _("Interviews, through the API."))
    after = f"{rows[-2].started_at.isoformat()}_{rows[-2].pk}" if len(rows) > paging.limit else None
    by_ai = ModelFindings(journey.pk).of(row.pk for row in rows)
    return Paging.page_of(request, [describe(row) | by_ai[row.pk] for row in rows[: paging.limit]], after)


@endpoint("GET")
def interview(request: HttpRequest, caller: Caller, conversation_id: UUID) -> dict[str, Any]:
    return _one(caller, conversation_id)


@endpoint("GET")
def file(request: HttpRequest, caller: Caller, conversation_id: UUID, file_id: UUID) -> HttpResponse:
    return answer_file(caller.visitor, conversation_id, file_id)


@endpoint("POST")
def confirm(request: HttpRequest, caller: Caller, conversation_id: UUID) -> dict[str, Any]:
    commands.confirm(caller.visitor, conversation_id, revision=read_body(request, Confirmation).revision)
    return _one(caller, conversation_id)


def _one(caller: Caller, conversation_id: UUID) -> dict[str, Any]:
    found = Interview.objects.filter(pk=conversation_id).select_related("conversation").first()
    if found is None or not check_and_log_read(caller.visitor, found, _("Through the API.")):
        raise NotFound("There is no such interview.")
    ending = ending_of(found)
    words = {"ending_text": ending.item.text, "redirect": ending.item.redirect} if ending else {}
    is_for_staff = "view_interview" in abilities_of(caller.user, found.journey_id)
    by_ai = ModelFindings(found.journey_id).of([found.pk])[found.pk] if is_for_staff else {}
    return {**describe(found), "revision": found.revision, **words, **by_ai}


def _published(among: QuerySet[Journey], slug: str) -> Journey:
    if journey := among.exclude(published=None).filter(slug=storable(slug)).first():
        return journey
    raise NotFound("There is no published journey with that slug.")


def _after(cursor: str) -> Q:
    if not cursor:
        return Q()
    try:
        moment, pk = cursor.split("_")
        started_at = datetime.fromisoformat(moment).astimezone(UTC)
        return Q(started_at__gte=started_at) & (Q(started_at__gt=started_at) | Q(pk__gt=UUID(pk)))
    except (ValueError, OverflowError):
        raise Paging.bad_cursor() from None


def _allowed(caller: Caller, ability: str) -> QuerySet[Journey]:
    allowed = journeys_for(caller.user, ability)
    if ability not in site_abilities(caller.user) and not allowed.exists():
        raise Forbidden(
            f"This needs a role in a journey, or a staff user with the permission interview.{ability}."
        )
    return allowed
