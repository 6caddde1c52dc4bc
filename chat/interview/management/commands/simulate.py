import json
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from chat.conversations import Refusal
from chat.interview.answers.simulation import simulate
from chat.interview.definitions.journey_file import read_json
from chat.interview.definitions.publishing import spec_of
from chat.interview.management.arguments import find_published, read_file

MAX_SIMULATED = 10_000


class Command(BaseCommand):
    help = "Plays sets of answers through a published journey's logic, and stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path, help="A JSON list of objects, each with values by key.")

    def handle(self, *, slug: str, file: Path, **options: Any) -> None:
        spec = spec_of(find_published(slug))
        try:
            sets = read_json(read_file(file))
        except Refusal as refusal:
            raise CommandError(f"{file} cannot be used. {refusal}") from None
        if not isinstance(sets, list) or not all(isinstance(values, dict) for values in sets):
            raise CommandError(f'{file} must be a list of objects, such as [{{"age": 40}}].')
        if len(sets) > MAX_SIMULATED:
            raise CommandError(
                f"{file} has {len(sets):,} sets of answers, and the limit is {MAX_SIMULATED:,}."
            )
        known = {*spec.outline.scope.places, *spec.hidden}
        if unknown := sorted({key for values in sets for key in values} - known):
            self.stderr.write(
                f"The journey has no such keys, so these are ignored: {', '.join(unknown[:20])}"
            )
        lines = (
            json.dumps(simulate(spec, values, timezone.localdate()), ensure_ascii=False) for values in sets
        )
        self.stdout.write("[\n" + ",\n".join(lines) + "\n]")
