"""Between journey files and published versions."""

import json
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from chat.conversation.errors import Refusal
from chat.core.arguments import MAX_DEPTH, depth_of
from chat.interview.definition import JourneySpec, QuestionSpec
from chat.interview.models import Journey, Question, Version

_VERSION_FIELDS = JourneySpec.model_fields.keys() - {"format", "slug", "questions"}


def read_journey(content: bytes) -> JourneySpec:
    try:
        document = json.loads(content)  # Detects UTF-8, -16 and -32, and a BOM.
        if depth_of(document) > MAX_DEPTH:
            raise RecursionError
        return JourneySpec.model_validate(document)
    except ValidationError as error:
        raise Refusal("\n".join(map(_describe, error.errors()))) from None
    except RecursionError:
        raise Refusal(f"The file is nested more than {MAX_DEPTH} deep.") from None
    except ValueError as error:
        raise Refusal(f"The file is not valid JSON: {error}") from None


def write_journey(version: Version) -> str:
    document = spec_of(version).model_dump(mode="json", by_alias=True, exclude_defaults=True)
    for question in document["questions"]:
        if "options" in question:
            question["options"] = [o if "description" in o else o["label"] for o in question["options"]]
    return json.dumps({"format": 1, **document}, indent=2, ensure_ascii=False)


def spec_of(version: Version) -> JourneySpec:
    questions = list(version.questions.values(*QuestionSpec.model_fields))
    fields = {name: getattr(version, name) for name in _VERSION_FIELDS}
    return JourneySpec.model_validate({"slug": version.journey.slug, "questions": questions, **fields})


@transaction.atomic
def publish(spec: JourneySpec) -> Version:
    """Makes a new version, unless the published one is the same. Interviews keep the one they have."""
    journey, _ = Journey.objects.select_for_update().get_or_create(slug=spec.slug)
    if journey.published and spec_of(journey.published) == spec:
        return journey.published
    version = journey.versions.create(
        number=journey.versions.count() + 1, **spec.model_dump(include=_VERSION_FIELDS)
    )
    Question.objects.bulk_create(
        Question(
            version=version,
            position=position,
            when=question.when.model_dump(by_alias=True, exclude_none=True) if question.when else None,
            **question.model_dump(exclude={"when"}),
        )
        for position, question in enumerate(spec.questions)
    )
    journey.published = version
    journey.save()
    return version


def _describe(problem: Any) -> str:
    place = ", ".join(f"number {part + 1}" if isinstance(part, int) else part for part in problem["loc"])
    return f"{place or 'The journey'}: {problem['msg'].removeprefix('Value error, ')}"
