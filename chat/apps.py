from django.apps import AppConfig, apps
from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext_lazy as _


class ChatConfig(AppConfig):
    name = "chat"
    verbose_name = _("Chat")
    default_auto_field = "django.db.models.BigAutoField"

    def import_models(self) -> None:
        # Not a system check, since the app could not load far enough to run one.
        if not apps.is_installed("procrastinate.contrib.django"):
            raise ImproperlyConfigured(
                "Add 'procrastinate.contrib.django' to INSTALLED_APPS: 'chat' needs it."
            )
        super().import_models()

    def ready(self) -> None:
        # These register checks, receivers and tasks.
        from chat import checks  # noqa: F401
        from chat.ai import titles  # noqa: F401
        from chat.engine.commands import guests  # noqa: F401
        from chat.engine.events import announcing  # noqa: F401
        from chat.engine.runs import runner, worker  # noqa: F401
