from typing import Any

from django.contrib.admin import SimpleListFilter
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from chat.admin.labels import ENDINGS, agent_title
from chat.engine.core.steps import Ending
from chat.models import Conversation, ToolCall


class AgentFilter(SimpleListFilter):
    title = _("agent")
    parameter_name = "agent"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        names = Conversation.objects.order_by("agent").values_list("agent", flat=True).distinct()
        return [(name, agent_title(name)) for name in names]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        name = self.value()
        if name and name not in dict(self.lookup_choices):
            return queryset.none()
        return queryset.filter(agent=name) if name else queryset


class EndingFilter(SimpleListFilter):
    title = _("last run")
    parameter_name = "ending"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("active", _("Still running")), *ENDINGS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        match self.value():
            case None:
                return queryset
            case "active":
                return queryset.filter(last_run__ending="")
            case (Ending.WAITING | Ending.DONE) as ending:
                # A turn that needed no model leaves no run.
                is_open = Exists(ToolCall.objects.filter(conversation=OuterRef("pk"), ended_at=None))
                own_turn = Q(is_open if ending == Ending.WAITING else ~is_open, last_run=None, length__gt=2)
                return queryset.filter(Q(last_run__ending=ending) | own_turn)
            case ending:
                return queryset.filter(last_run__ending=ending) if ending in ENDINGS else queryset.none()


class WhoFilter(SimpleListFilter):
    title = _("person")
    parameter_name = "who"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("guest", _("Guests")), ("user", _("Signed-in users"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(user__isnull=self.value() == "guest") if self.value() else queryset
