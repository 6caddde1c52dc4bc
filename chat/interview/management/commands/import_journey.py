from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.conversations import Refusal
from chat.interview.definitions.journey_file import read_journey
from chat.interview.definitions.publishing import publish


class Command(BaseCommand):
    help = "Publishes a journey from a JSON file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            version = publish(read_journey(file.read_bytes()))
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        except Refusal as refusal:
            raise CommandError(f"{file} was not imported.\n{refusal}") from None
        self.stdout.write(f"Published version {version.number} at {version.journey.get_absolute_url()}")
