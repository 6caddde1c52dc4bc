from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import BaseCommand, CommandError, CommandParser

from chat.web.api.tokens import create_token


class Command(BaseCommand):
    help = "Print a new API token for a user. It is shown only this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="", help="What it is for, as the admin shows it.")

    def handle(self, *, username: str, name: str, **options: Any) -> None:
        users = get_user_model()
        user = users._default_manager.filter(**{users.USERNAME_FIELD: username}).first()
        if user is None or not user.is_active:
            raise CommandError(f"There is no active user {username!r}.")
        if len(name) > 100:
            raise CommandError("--name takes up to 100 characters.")
        self.stdout.write(create_token(user, name))
