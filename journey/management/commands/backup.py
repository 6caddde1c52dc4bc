import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from journey.backups import failures, saving
from journey.errors import SetupError


class Command(BaseCommand):
    help = "Write the database, the secret key and the uploads to one file. Journey can be running."
    requires_system_checks = []  # A mistake in some other setting must not cost a backup.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", help="A new file, such as journey.tar.gz, or - for stdout."
        )

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        with failures.explained("No backup was made."):
            uploads = self.to_stdout() if file == "-" else self.to_file(Path(file))
        lines = [f"Backed up the database, the secret key and the uploads ({uploads.saved:,})."]
        if uploads.erased:
            lines.append(f"Erased while it ran, and so left out: {uploads.erased:,}.")
        if uploads.lost:
            lines.append(
                f"Missing from the storage, or damaged: {uploads.lost:,}, such as {uploads.first_lost}. "
                "The rest of the backup is whole."
            )
        print(*lines, sep="\n", file=sys.stderr)
        if uploads.lost:
            sys.exit(3)

    def to_file(self, path: Path) -> saving.Uploads:
        if not path.parent.is_dir():
            raise SetupError(f"There is no folder {path.parent}.")
        with saving.new_file(path) as file:
            return saving.save(file, scratch=path.parent)

    def to_stdout(self) -> saving.Uploads:
        if sys.stdout.isatty():
            raise SetupError("A backup is not text. Name a file, or send the output to one.")
        uploads = saving.save(sys.stdout.buffer, scratch=settings.JOURNEY_DATA_DIR)
        sys.stdout.buffer.flush()
        return uploads
