from importlib.resources import files

from chat.interview.journey_file import read_journey
from chat.interview.models import Journey
from chat.interview.publishing import publish


def load_bundled_journey() -> None:
    """Only when it is missing, so that an operator's changes to it stay."""
    if not Journey.objects.filter(slug="onboarding").exists():
        publish(read_journey(files("chat.interview").joinpath("journeys/onboarding.json").read_bytes()))
        Journey.objects.filter(slug="onboarding").update(listed=True)
