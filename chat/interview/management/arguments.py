"""Turns the commands' arguments into what they name."""

from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.core.management.base import OutputWrapper

from chat.conversations import Refusal
from chat.interview.definitions.journey_file import MAX_BYTES, read_json
from chat.interview.definitions.schema import JourneySpec
from chat.interview.models import Journey, Version

MAX_SIMULATED = 10_000


def find_journey(slug: str) -> Journey:
    journey = Journey.objects.filter(slug=slug).first()
    if journey is None:
        known = ", ".join(Journey.objects.order_by("slug").values_list("slug", flat=True)) or "none"
        raise CommandError(f"There is no journey {slug!r}. Known journeys: {known}.")
    return journey


def find_published(slug: str) -> Version:
    version = find_journey(slug).published
    if version is None:
        raise CommandError(f"The journey {slug!r} has not been published.")
    return version


def read_file(path: Path) -> bytes:
    """Reads no more than it takes to tell that the file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None


def read_answer_sets(file: Path, spec: JourneySpec, stderr: OutputWrapper) -> list[dict[str, Any]]:
    """Reads a list of objects with values by key, and warns of keys that the journey lacks."""
    try:
        sets = read_json(read_file(file))
    except Refusal as refusal:
        raise CommandError(f"{file} cannot be used. {refusal}") from None
    if not isinstance(sets, list) or not all(isinstance(values, dict) for values in sets):
        raise CommandError(f'{file} must be a list of objects, such as [{{"age": 40}}].')
    if len(sets) > MAX_SIMULATED:
        raise CommandError(f"{file} has {len(sets):,} sets of answers, and the limit is {MAX_SIMULATED:,}.")
    known = {*spec.outline.scope.places, *spec.hidden}
    if unknown := sorted({key for values in sets for key in values} - known):
        stderr.write(f"The journey has no such keys, so these are ignored: {', '.join(unknown[:20])}")
    return sets
