from importlib.resources import files

from django.db import transaction

from chat.interview.definitions.journey_file import read_journey
from chat.interview.definitions.publishing import publish
from chat.interview.definitions.schema import JourneySpec
from chat.interview.models import BundledJourney, Journey

SLUG = "onboarding"


def bundled_journey() -> JourneySpec:
    return read_journey(files("chat.interview").joinpath(f"journeys/{SLUG}.json").read_bytes())


@transaction.atomic
def load_bundled_journey() -> None:
    _, is_first_time = BundledJourney.objects.get_or_create(slug=SLUG)
    if is_first_time and not Journey.objects.filter(slug=SLUG).exists():
        publish(bundled_journey())
        Journey.objects.filter(slug=SLUG).update(listed=True)
