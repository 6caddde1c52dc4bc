"""The list of journeys, a journey's settings, and the routes to its other pages."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from chat import conversations
from chat.interview.models import Interview, Journey, Webhook
from chat.interview.workspace import builder, creating, dashboard, deliveries, inbox, interview, sharing
from chat.interview.workspace.pages import require
from chat.interview.workspace.settings_form import SettingsForm

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Journey]
    Inline = admin.TabularInline[Webhook, Journey]
else:
    ModelAdmin = admin.ModelAdmin
    Inline = admin.TabularInline

# Route, name, view, and the permission needed to open it. A view that changes things asks for more.
PAGES: list[tuple[str, str, Callable[..., Any], str]] = [
    ("edit/", "builder", builder.edit, "change_journey"),
    ("preview/", "preview", builder.preview, "change_journey"),
    ("duplicate/", "duplicate", creating.duplicate, "add_journey"),
    ("journey.json", "file", creating.export, "view_journey"),
    ("share/", "share", sharing.share, "view_journey"),
    ("inbox/", "inbox", inbox.inbox, "view_interview"),
    ("answers.<slug:format>", "export", inbox.export, "view_interview"),
    ("inbox/<uuid:interview_id>/", "interview", interview.show, "view_interview"),
    ("erase/", "erase", interview.erase, "delete_interview"),
    ("dashboard/", "dashboard", dashboard.dashboard, "view_interview"),
    ("deliveries/", "deliveries", deliveries.log, "view_delivery"),
]


class WebhookInline(Inline):
    model = Webhook
    fields = ["url", "active", "signing_secret"]
    readonly_fields = ["signing_secret"]
    extra = 0

    @admin.display(description=_("signing secret"))
    def signing_secret(self, webhook: Webhook) -> str:
        return format_html("<code>{}</code>", webhook.secret) if webhook.pk else str(_("Made when you save"))


@admin.register(Journey)
class JourneyAdmin(ModelAdmin):
    form = SettingsForm
    inlines = [WebhookInline]
    fieldsets = [
        (None, {"fields": ["slug", "new_logo", "remove_logo"]}),
        (_("Who can start it"), {"fields": ["closed", "personal_links_only", "requires_sign_in", "listed"]}),
        (_("The answers"), {"fields": ["notify", "retention_days"]}),
    ]
    change_form_template = "interview/workspace/settings.html"
    list_display = ["name", "state", "address", "interview_count"]
    list_display_links = None
    list_select_related = ["published"]
    ordering = ["-created_at"]
    search_fields = ["slug", "published__title"]
    actions = None

    def get_urls(self) -> list[URLPattern]:
        pages = [
            path(f"<int:journey_id>/{route}", self._page(view, permission), name=f"interview_journey_{name}")
            for route, name, view, permission in PAGES
        ]
        return pages + super().get_urls()

    def _page(self, view: Callable[..., Any], permission: str) -> Callable[..., Any]:
        @wraps(view)
        def page(request: HttpRequest, journey_id: int, **arguments: Any) -> Any:
            require(request, permission)
            journey = get_object_or_404(Journey.objects.select_related("published"), pk=journey_id)
            return view(request, journey=journey, **arguments)

        return self.admin_site.admin_view(page)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        require(request, "add_journey")
        return creating.create(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": _("Journeys")})

    def get_queryset(self, request: HttpRequest) -> QuerySet[Journey]:
        counts = Interview.objects.filter(journey=OuterRef("pk")).values("journey").annotate(n=Count("*"))
        return super().get_queryset(request).annotate(interview_count=Subquery(counts.values("n")))

    def get_readonly_fields(self, request: HttpRequest, obj: Journey | None = None) -> list[str]:
        # One would hand out answers, and the other would erase them.
        needs = {"notify": "interview.view_interview", "retention_days": "interview.delete_interview"}
        return [field for field, permission in needs.items() if not request.user.has_perm(permission)]

    def get_fieldsets(self, request: HttpRequest, obj: Journey | None = None) -> Any:
        can_change = self.has_change_permission(request, obj)
        first = ["slug", "new_logo", "remove_logo"][
            : 1 + can_change + bool(can_change and obj and obj.logo_digest)
        ]
        return [(None, {"fields": first}), *super().get_fieldsets(request, obj)[1:]]

    def save_model(self, request: HttpRequest, obj: Journey, form: Any, change: bool) -> None:
        form.save_settings()

    @admin.display(description=_("journey"))
    def name(self, journey: Journey) -> str:
        return format_html(
            '<a href="{}"><b dir="auto">{}</b></a>',
            reverse("admin:interview_journey_share", args=[journey.pk]),
            journey,
        )

    @admin.display(description=_("state"))
    def state(self, journey: Journey) -> str:
        return format_html(
            '<span class="badge {}">{}</span>', "working" if journey.is_open else "", journey.state
        )

    @admin.display(description=_("address"), ordering="slug")
    def address(self, journey: Journey) -> str:
        return journey.get_absolute_url()

    @admin.display(description=_("interviews"), ordering="interview_count")
    def interview_count(self, row: Any) -> str:
        inbox_url = reverse("admin:interview_journey_inbox", args=[row.pk])
        return format_html('<a href="{}">{}</a>', inbox_url, f"{row.interview_count or 0:,}")

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """Answers are erased on purpose, from the inbox, and never as a side effect."""
        count = Interview.objects.filter(journey__in=objs).count()
        protected = [
            str(_("%(count)d interviews. Erase them first, or close the journey.") % {"count": count})
        ]
        return [str(journey) for journey in objs], {}, set(), protected if count else []

    def delete_model(self, request: HttpRequest, obj: Journey) -> None:
        for preview in Interview.objects.filter(version__journey=obj, journey=None):
            conversations.erase(preview.pk)
        obj.delete()
