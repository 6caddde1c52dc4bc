from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.interview.definitions.publishing import create_draft, working_copy
from chat.interview.management.arguments import find_journey
from chat.interview.models import Journey


class Command(BaseCommand):
    help = "Copy a journey to a new draft."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("new_slug")

    def handle(self, *, slug: str, new_slug: str, **options: Any) -> None:
        if Journey.objects.filter(slug=new_slug).exists():
            raise CommandError(f"There is already a journey {new_slug!r}.")
        copy = create_draft({**working_copy(find_journey(slug)), "slug": new_slug})
        self.stdout.write(f"Made the draft {copy.slug!r}. Publish it in the workspace.")
