from typing import Any

from django.core.management import BaseCommand, CommandParser

from chat.interview.definitions.journey_file import write_journey
from chat.interview.definitions.publishing import document_of
from chat.interview.management.arguments import find_published


class Command(BaseCommand):
    help = "Print a journey's published version as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *, slug: str, **options: Any) -> None:
        self.stdout.write(write_journey(document_of(find_published(slug))))
