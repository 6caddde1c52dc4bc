from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.interview.definitions.journey_file import as_document, write_journey
from chat.interview.definitions.publishing import spec_of
from chat.interview.management.journeys import find_journey


class Command(BaseCommand):
    help = "Prints a journey's published version as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *, slug: str, **options: Any) -> None:
        version = find_journey(slug).published
        if version is None:
            raise CommandError(f"The journey {slug!r} has not been published.")
        self.stdout.write(write_journey(as_document(spec_of(version))))
