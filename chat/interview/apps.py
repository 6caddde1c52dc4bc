from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class InterviewConfig(AppConfig):
    name = "chat.interview"
    verbose_name = _("Interviews")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        # These register tasks.
        from chat.interview import erasure  # noqa: F401
        from chat.interview.reports import writer  # noqa: F401
