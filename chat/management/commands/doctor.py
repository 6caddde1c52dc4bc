import asyncio
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError, CommandParser

from chat.ai.doctor import examine
from chat.engine.agents.model_aliases import get_model
from chat.engine.core.model import Model


class Command(BaseCommand):
    help = "Check the real model: a card, its answer, thinking replayed and a cache hit. It spends tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", default="", help="An id or an alias. Default: JOURNEY_MODEL.")

    def handle(self, *, model: str, **options: Any) -> None:
        try:
            found = get_model(model)
        except ImproperlyConfigured as error:
            raise CommandError(error) from None
        if found is None:
            raise CommandError("That model’s provider has no key. For Claude, set ANTHROPIC_API_KEY.")
        self.stdout.write(f"Asking {found.id}. This takes two calls of about 6,000 tokens each.")
        if failed := asyncio.run(self._report(found)):
            raise CommandError(f"Failed: {', '.join(failed).lower()}.")

    async def _report(self, model: Model) -> list[str]:
        failed = []
        async for subject, verdict, detail in examine(model):
            self.stdout.write(f"{subject:20}{verdict}{detail and f': {detail}'}")
            failed += [subject] if verdict == "FAILED" else []
        return failed
