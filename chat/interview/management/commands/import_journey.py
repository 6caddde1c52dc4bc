from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.conversations import Refusal
from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.publishing import create_draft, offer_as_draft, publish, replaces_another_form
from chat.interview.definitions.validation import as_document
from chat.interview.management.arguments import read_file


class Command(BaseCommand):
    help = "Publish a journey file, or a form from Typeform, Google Forms, SurveyJS, XLSForm or FHIR."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--slug", default="", help="The end of its link, in place of the file's own.")
        parser.add_argument(
            "--accept-losses",
            action="store_true",
            help="Publish it even if something could not be carried over.",
        )

    def handle(self, *, file: Path, slug: str, accept_losses: bool, **options: Any) -> None:
        try:
            spec, losses = read_form(read_file(file), slug=slug)
        except Refusal as refusal:
            raise CommandError(f"{file} was not imported.\n{refusal}") from None
        if not slug and replaces_another_form(spec):
            raise CommandError(
                f"{file} was not imported.\nAnother journey has the slug {spec.slug!r}. "
                f"Give this one its own with --slug, or replace that one with --slug {spec.slug}."
            )
        if losses:
            self.stdout.write(
                "\n".join(["This could not be carried over:", *(f"- {loss}" for loss in losses)])
            )
        if losses and not accept_losses:
            journey = offer_as_draft(spec) or create_draft(as_document(spec))
            raise CommandError(
                f"It is saved as the draft of {journey.slug!r}, and is not published. "
                f"To publish it as it is, run this again with --slug {journey.slug} --accept-losses."
            )
        version = publish(spec)
        self.stdout.write(f"Published version {version.number} at {version.journey.get_absolute_url()}")
