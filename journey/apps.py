from django.apps import AppConfig


class JourneyConfig(AppConfig):
    name = "journey"

    def ready(self) -> None:
        from journey.accounts import passwords  # noqa: F401  It registers a task.
