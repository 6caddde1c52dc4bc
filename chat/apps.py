from django.apps import AppConfig, apps
from django.utils.translation import gettext_lazy as _


class ChatConfig(AppConfig):
    name = "chat"
    verbose_name = _("Chat")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from chat import checks  # noqa: F401

        # These register tasks. Without the queue they cannot load, and a check says so.
        if apps.is_installed("procrastinate.contrib.django"):
            from chat.ai import titles  # noqa: F401
            from chat.conversation import runner, worker  # noqa: F401
