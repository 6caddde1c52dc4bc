import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.management.base import BaseCommand

from journey import environment
from journey.backups import failures, restoring
from journey.errors import SetupError


class Command(BaseCommand):
    help = "Restore a backup into a new data folder, or into an empty database at DATABASE_URL."
    requires_system_checks = []  # The server checks the other settings when it starts.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="What `journey backup` wrote, or - for stdin.")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        with failures.explained("Nothing was restored."), _opened(file) as opened:
            manifest, key, uploads = restoring.restore(opened, "The input" if file == "-" else file)
        self.stdout.write(
            f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC: the database, the secret key "
            f"and its uploads ({uploads:,}). Start Journey with `journey serve`."
        )
        if environment.text("JOURNEY_SECRET_KEY") not in {"", key}:
            self.stderr.write(
                "JOURNEY_SECRET_KEY is not the backup's key, so users will be signed out. Unset it, or set "
                f"it to what is in {settings.JOURNEY_DATA_DIR / 'secret_key'}."
            )


@contextmanager
def _opened(name: str) -> Iterator[IO[bytes]]:
    """Opens the backup so that it can be read twice: once to check it, and once to restore it."""
    with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        if file.isatty():
            raise SetupError("Name a backup, or pipe one in.")
        if file.seekable():
            yield file
            return
        with TemporaryFile(dir=settings.JOURNEY_DATA_DIR) as copy:
            shutil.copyfileobj(file, copy)
            yield copy
