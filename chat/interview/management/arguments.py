"""Turns the commands' arguments into what they name."""

from pathlib import Path

from django.core.management import CommandError

from chat.interview.definitions.journey_file import MAX_BYTES
from chat.interview.models import Journey, Version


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
