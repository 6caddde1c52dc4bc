from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.urls import reverse

from chat.conf import setting
from chat.conversations import Refusal
from chat.interview.evaluation import demo


class Command(BaseCommand):
    help = "Add a sample journey with generated answers, to try the inbox and the findings on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--remove", action="store_true", help="Take them away again.")

    def handle(self, *, remove: bool, **options: Any) -> None:
        self.stdout.write(self._remove() if remove else self._create())

    def _create(self) -> str:
        try:
            journey = demo.create()
        except Refusal as refusal:
            raise CommandError(refusal) from None
        inbox = (setting("JOURNEY_URL") or "") + reverse("interview:manage:inbox", args=[journey.slug])
        return (
            f"Added “{journey}”, with {demo.INTERVIEWS} generated interviews.\n"
            f"See them at {inbox}, and take them away with `journey demo --remove`."
        )

    def _remove(self) -> str:
        erased, left = demo.remove()
        if not erased:
            return "There are no generated interviews."
        fate = (
            f"The journey stays, because people have started it too ({left})."
            if left
            else "Their journey is gone too."
        )
        return f"Erased {erased} generated interviews. {fate}"
