import asyncio
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, CommandParser
from django.test import override_settings

from chat.ai import get_model, has_prices
from chat.conversations import Refusal
from chat.interview.definitions.bundled import load_bundled_journey
from chat.interview.evaluation import table
from chat.interview.evaluation.marking import Result, evaluate
from chat.interview.evaluation.respondents import RESPONDENTS
from chat.interview.evaluation.scratch import scratch_tables
from chat.interview.models import Version


class Command(BaseCommand):
    help = (
        "Plays scripted respondents through the bundled journey and marks the answers. "
        "With a model, it spends tokens. It stores nothing."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "respondent", nargs="*", help=f"Any of {', '.join(RESPONDENTS)}. By default, all."
        )
        parser.add_argument("--transcripts", action="store_true", help="Also print all that was said.")

    def handle(self, *, respondent: list[str], transcripts: bool, **options: Any) -> None:
        if unknown := [name for name in respondent if name not in RESPONDENTS]:
            raise CommandError(f"There is no respondent {unknown[0]!r}. Known: {', '.join(RESPONDENTS)}.")
        results: list[Result] = []
        try:
            self._announce()
            self._play(respondent or list(RESPONDENTS), results)
        except (ImproperlyConfigured, Refusal) as error:
            raise CommandError(error) from error
        finally:
            # After Ctrl-C too, since these have been paid for and are stored nowhere.
            self._report(results, transcripts)
        if failed := [f"{result.name} {result.ending}" for result in results if result.ending != "finished"]:
            raise CommandError(f"Not every interview went through: {', '.join(failed)}.")

    def _announce(self) -> None:
        model = get_model()
        if model is None:
            self.stdout.write("There is no API key, so this evaluates guided mode and spends nothing.\n\n")
            return
        advice = (
            "" if has_prices(model.id) else " Some of its prices are unknown: give them in JOURNEY_PRICES."
        )
        self.stdout.write(f"This will spend tokens on {model.id}.{advice}\n\n")
        self.stdout.flush()

    @override_settings(JOURNEY_STARTS_PER_HOUR=0, JOURNEY_MESSAGES_PER_MINUTE=0)
    def _play(self, names: Sequence[str], results: list[Result]) -> None:
        with scratch_tables(), asyncio.Runner() as runner:
            load_bundled_journey()
            self.stdout.write(table.heading())
            for name in names:
                results.append(evaluate(RESPONDENTS[name], Version.objects.get(), runner))
                self.stdout.write(table.row(results[-1]))
                self.stdout.flush()

    def _report(self, results: Sequence[Result], transcripts: bool) -> None:
        if results:
            self.stdout.write(table.total(results))
        for result in results:
            if lines := [*result.remarks, *(result.transcript if transcripts else ())]:
                self.stdout.write("\n  ".join([f"\n{result.name}", *lines]))
