import asyncio
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError, CommandParser

from chat.ai.doctor import Finding, examine
from chat.engine.agents.model_aliases import get_model
from chat.engine.core.model import Model


class Command(BaseCommand):
    help = "Check the real model: a card, its answer, thinking replayed and a cache hit. It spends tokens."
    no_key = "The model was not checked, because its provider has no key. For Claude, set ANTHROPIC_API_KEY."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", default="", help="An id or an alias. Default: JOURNEY_MODEL.")

    def handle(self, *, model: str, **options: Any) -> None:
        self.failed: list[str] = []
        self.examine(model=model, **options)
        if self.failed:
            raise CommandError(f"Failed: {', '.join(self.failed).lower()}.")

    def examine(self, *, model: str, **options: Any) -> None:
        try:
            found = get_model(model)
        except ImproperlyConfigured as error:
            raise CommandError(error) from None
        if found is None:
            raise CommandError(self.no_key)
        self.stdout.write(f"Asking {found.id}. This takes two calls of about 6,000 tokens each.")
        asyncio.run(self._examine_model(found))

    def report(self, finding: Finding) -> None:
        subject, verdict, detail = finding
        self.stdout.write(f"{subject:20}{verdict}{detail and f': {detail}'}")
        self.failed += [subject] if verdict == "FAILED" else []

    async def _examine_model(self, model: Model) -> None:
        async for finding in examine(model):
            self.report(finding)
