from typing import Any

from django.core.management.base import CommandParser

from chat.management.commands import doctor as model_doctor
from journey import doctor


class Command(model_doctor.Command):
    help = "Check the database, the data folder, mail, the public address and the model, which spends tokens."
    no_key = f"{model_doctor.Command.no_key} If guided mode is all that you use, add --no-model."
    requires_system_checks = []  # Run below without the database, whose faults are findings.

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-model", action="store_true", help="Check everything but the model.")

    def examine(self, *, no_model: bool = False, **options: Any) -> None:
        self.check(databases=[])
        for finding in doctor.examine():
            self.report(finding)
        if not no_model:
            super().examine(**options)
