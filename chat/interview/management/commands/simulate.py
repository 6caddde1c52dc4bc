import json
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.utils import timezone

from chat.interview.answers.simulation import simulate
from chat.interview.definitions.publishing import spec_of
from chat.interview.management.arguments import find_published, read_answer_sets


class Command(BaseCommand):
    help = "Play sets of answers through a published journey's logic, and store nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path, help="A JSON list of objects, each with values by key.")

    def handle(self, *, slug: str, file: Path, **options: Any) -> None:
        spec = spec_of(find_published(slug))
        sets = read_answer_sets(file, spec, self.stderr)
        lines = (
            json.dumps(simulate(spec, values, timezone.localdate()), ensure_ascii=False) for values in sets
        )
        self.stdout.write("[\n" + ",\n".join(lines) + "\n]")
