from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.conversations import is_a_time_zone
from chat.interview.management.arguments import find_journey
from chat.interview.outbound.formats import FORMATS
from chat.interview.outbound.selection import Selection


class Command(BaseCommand):
    help = "Export the interviews of a journey, oldest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "--format", choices=FORMATS, default="json", help="zip is the files that were given"
        )
        parser.add_argument("--output", type=Path, help="the file to write, in place of printing")
        parser.add_argument("--codes", action="store_true", help="in a workbook, keys and values for labels")
        parser.add_argument("--time-zone", help="for the times in a CSV or a workbook, such as Europe/Oslo")

    def handle(
        self,
        *,
        slug: str,
        format: str,
        output: Path | None,
        codes: bool,
        time_zone: str | None,
        **options: Any,
    ) -> None:
        if time_zone and not is_a_time_zone(time_zone):
            raise CommandError(f"There is no time zone {time_zone!r}. Write one like Europe/Oslo.")
        if not (output or FORMATS[format].is_text):
            raise CommandError(f"The format {format} is not text, so it needs --output FILE.")
        journey, zone = find_journey(slug), ZoneInfo(time_zone) if time_zone else None
        chunks = FORMATS[format].export(Selection(journey, journey.interviews.all(), zone, codes))
        if output is None:
            for chunk in chunks:
                self.stdout.write(str(chunk), ending="")
            return
        try:
            with Path(output).open("wb") as file:
                file.writelines(chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)
        except OSError as error:
            raise CommandError(f"Cannot write {output}: {error.strerror}.") from None
