"""Drafts, previews and published versions."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils.text import slugify

from chat.interview.definitions.schema import JourneySpec
from chat.interview.definitions.validation import as_document, in_language
from chat.interview.languages import active_language
from chat.interview.models import Journey, Picture, QuestionList, Version
from chat.interview.question_types.base.item import Item

RESERVED_SLUG = "new"  # /manage/new/ is not a journey's page.
_VERSION_FIELDS = JourneySpec.model_fields.keys() - {"slug", "questions", "translations", "fhir"}

# Sent inside the transaction, with the `version` that is now the published one, and the `previous`.
published = Signal()


def spec_of(version: Version, language: str = "") -> JourneySpec:
    """Returns what the version asks, in one of its languages. Its slug is not the journey's."""
    if language in version.languages:
        return _load_translated(version.pk, version.created_at, language)
    return _load(version.pk, version.created_at)


def worded_version(version: Version) -> Version:
    """Returns a copy to show, and never to save, with its start page's words in the active language."""
    spec, worded = spec_of(version, active_language()), copy(version)
    for field in ("title", "description", "name", "consent"):
        setattr(worded, field, getattr(spec, field))
    return worded


def document_of(version: Version) -> dict[str, Any]:
    return {**as_document(spec_of(version)), "slug": version.journey.slug}


def working_copy(journey: Journey) -> dict[str, Any]:
    """Returns the draft, mistakes and all, or else what is published."""
    if journey.draft is None and journey.published:
        return document_of(journey.published)
    return {"format": 1, **(journey.draft or {}), "slug": journey.slug}


def is_published(spec: JourneySpec, journey: Journey) -> bool:
    return journey.published is not None and document_of(journey.published) == as_document(spec)


def create_draft(document: dict[str, Any]) -> Journey:
    """Makes a new journey, under the first free slug."""
    stem = slugify(document.get("slug") or document.get("title", ""))[:50] or "journey"
    taken = set(Journey.objects.filter(slug__startswith=stem[:44]).values_list("slug", flat=True))
    taken.add(RESERVED_SLUG)
    candidates = [stem, *(f"{stem[:44]}-{number}" for number in range(2, len(taken) + 2))]
    return Journey.objects.create(slug=next(slug for slug in candidates if slug not in taken), draft=document)


def offer_as_draft(spec: JourneySpec, among: QuerySet[Journey] | None = None) -> Journey | None:
    """Makes the spec the draft of the journey with its slug, but never in place of unpublished work."""
    document, same = as_document(spec), (Journey.objects if among is None else among).filter(slug=spec.slug)
    same.filter(draft__isnull=True).update(draft=document, draft_revision=F("draft_revision") + 1)
    return same.filter(draft=document).first()


def replaces_another_form(spec: JourneySpec) -> bool:
    """Returns whether an imported form has the slug of a journey that holds none of its items."""
    journey = Journey.objects.filter(slug=spec.slug).first()
    sources = {item.source_id for item in spec.questions} - {""}
    if journey is None or not sources:
        return False
    items = (journey.draft or {}).get("questions", [])
    items += as_document(spec_of(journey.published))["questions"] if journey.published else []
    return sources.isdisjoint(item.get("source_id") for item in items)


@transaction.atomic
def publish(spec: JourneySpec) -> Version:
    """Makes a new version, unless the published one is the same. Interviews keep the one they have."""
    journey, _ = Journey.objects.select_for_update(no_key=True).get_or_create(slug=spec.slug)
    previous = journey.published
    if journey.published is None or not is_published(spec, journey):
        journey.published = _add_version(journey, spec)
    if journey.draft == as_document(spec):
        journey.draft = None
    journey.save(update_fields=["published", "draft"])
    published.send(Version, version=journey.published, previous=previous)
    return journey.published


def _add_version(journey: Journey, spec: JourneySpec) -> Version:
    latest = journey.versions.exclude(number=None).order_by("number").last() or Version()
    version = _freeze(journey, spec, number=(latest.number or 0) + 1)
    version.last_private = latest.last_private | dict.fromkeys(spec.outline.private, version.pk)
    version.save(update_fields=["last_private"])
    return version


def freeze_preview(journey: Journey, spec: JourneySpec) -> Version:
    return _freeze(journey, spec, number=None)


def _freeze(journey: Journey, spec: JourneySpec, *, number: int | None) -> Version:
    version = journey.versions.create(number=number, **spec.model_dump(include=_VERSION_FIELDS))
    items = as_document(spec.replace(translations={}))["questions"]
    fhir = spec.fhir.model_dump(exclude_defaults=True) if spec.fhir else None
    QuestionList.objects.create(version=version, items=items, translations=spec.translations, fhir=fhir)
    keep_pictures(journey, (place.item for place in spec.outline.places))
    return version


def keep_pictures(journey: Journey, items: Iterable[Item]) -> None:
    """Stores the images that the items embed, where pages can fetch them."""
    images = {image.digest: image for item in items for image in item.images()}
    pictures = [
        Picture(journey=journey, digest=digest, media_type=embedded[0], data=embedded[1])
        for digest, image in images.items()
        if (embedded := image.embedded)
    ]
    Picture.objects.bulk_create(pictures, ignore_conflicts=True)


@lru_cache(64)
def _load(version_id: int, created_at: datetime) -> JourneySpec:
    """Loads a version's spec.

    Cached, since a version never changes. `created_at` tells it from a version with the same id in a restored
    database.
    """
    listed = QuestionList.objects.select_related("version").get(version=version_id)
    fields = {name: getattr(listed.version, name) for name in _VERSION_FIELDS}
    lists = {"questions": listed.items, "translations": listed.translations, "fhir": listed.fhir}
    return JourneySpec.model_validate({"slug": "any", **lists, **fields})


@lru_cache(64)
def _load_translated(version_id: int, created_at: datetime, language: str) -> JourneySpec:
    return in_language(_load(version_id, created_at), language)
