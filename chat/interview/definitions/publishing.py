"""Drafts, previews and published versions."""

from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils.text import slugify

from chat.interview.definitions.journey_file import as_document
from chat.interview.definitions.schema import JourneySpec, QuestionSpec
from chat.interview.models import Journey, Question, Version

_VERSION_FIELDS = JourneySpec.model_fields.keys() - {"format", "slug", "questions"}


def spec_of(version: Version) -> JourneySpec:
    questions = list(version.questions.values(*QuestionSpec.model_fields))
    fields = {name: getattr(version, name) for name in _VERSION_FIELDS}
    return JourneySpec.model_validate({"slug": version.journey.slug, "questions": questions, **fields})


def working_copy(journey: Journey) -> dict[str, Any]:
    """The draft, mistakes and all, or else what is published."""
    if journey.draft is None and journey.published:
        return as_document(spec_of(journey.published))
    return {"format": 1, **(journey.draft or {}), "slug": journey.slug}


def create_draft(document: dict[str, Any]) -> Journey:
    """A new journey, under the first free slug."""
    stem = slugify(document.get("slug") or document.get("title", ""))[:44] or "journey"
    taken = set(Journey.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return Journey.objects.create(slug=next(slug for slug in candidates if slug not in taken), draft=document)


@transaction.atomic
def publish(spec: JourneySpec) -> Version:
    """Makes a new version, unless the published one is the same. Interviews keep the one they have."""
    journey, _ = Journey.objects.select_for_update(no_key=True).get_or_create(slug=spec.slug)
    if journey.published is None or spec_of(journey.published) != spec:
        latest = journey.versions.aggregate(number=Max("number"))["number"]
        journey.published = _freeze(journey, spec, number=(latest or 0) + 1)
        journey.save(update_fields=["published"])
    return journey.published


def freeze_preview(journey: Journey, spec: JourneySpec) -> Version:
    return _freeze(journey, spec, number=None)


def _freeze(journey: Journey, spec: JourneySpec, *, number: int | None) -> Version:
    version = journey.versions.create(number=number, **spec.model_dump(include=_VERSION_FIELDS))
    Question.objects.bulk_create(
        Question(
            version=version,
            position=position,
            when=question.when.model_dump(by_alias=True, exclude_none=True) if question.when else None,
            **question.model_dump(exclude={"when"}),
        )
        for position, question in enumerate(spec.questions)
    )
    return version
