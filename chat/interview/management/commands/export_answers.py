from typing import Any

from django.core.management import BaseCommand, CommandParser

from chat.interview.management.arguments import find_journey
from chat.interview.outbound.exports import EXPORTS


class Command(BaseCommand):
    help = "Prints the interviews of a journey, oldest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--format", choices=EXPORTS, default="json")

    def handle(self, *, slug: str, format: str, **options: Any) -> None:
        for chunk in EXPORTS[format](find_journey(slug)):
            self.stdout.write(chunk, ending="")
