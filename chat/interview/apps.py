from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class InterviewConfig(AppConfig):
    name = "chat.interview"
    verbose_name = _("Interviews")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from chat.conversations import read_filters
        from chat.interview.analysis import forgetting, jobs  # noqa: F401
        from chat.interview.answers import erasure  # noqa: F401  Those that are unused register tasks.
        from chat.interview.invitations import sending  # noqa: F401
        from chat.interview.outbound import alert_mail, digests  # noqa: F401
        from chat.interview.reports import writer  # noqa: F401
        from chat.interview.respondent import api
        from chat.interview.respondent.mail import commands  # noqa: F401
        from chat.interview.workspace.asking import access, redaction  # noqa: F401
        from chat.interview.workspace.people import invitations  # noqa: F401
        from chat.views import starters

        starters["journey"] = api.start_for_client
        read_filters[access.AGENT_NAME] = access.readable_chats
