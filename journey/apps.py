from django.apps import AppConfig


class JourneyConfig(AppConfig):
    name = "journey"

    def ready(self) -> None:
        from journey.accounts import passwords  # noqa: F401  It registers a task.
        from journey.metrics import server_errors  # noqa: F401  It connects to a signal.
        from journey.uploads import checks, removal  # noqa: F401  A check and a task.
