from django.core.management import CommandError

from chat.interview.models import Journey


def find_journey(slug: str) -> Journey:
    journey = Journey.objects.filter(slug=slug).first()
    if journey is None:
        known = ", ".join(Journey.objects.order_by("slug").values_list("slug", flat=True)) or "none"
        raise CommandError(f"There is no journey {slug!r}. Known journeys: {known}.")
    return journey
