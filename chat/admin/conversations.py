"""Conversations in the admin: a list, a transcript, and deletion. Nobody can add or change one."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.contrib.admin.templatetags.admin_urls import add_preserved_filters
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from chat.admin import queries
from chat.admin.filters import AgentFilter, EndingFilter, WhoFilter
from chat.admin.labels import STATES, agent_title
from chat.admin.transcript import transcript_context
from chat.engine.access.visitors import Visitor
from chat.engine.agents.agent import Context
from chat.engine.commands import chat_list
from chat.engine.errors import NotFound
from chat.models import Conversation
from chat.web.live.page import Page, open_page
from chat.web.live.trace import trace_of

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Conversation]
else:
    ModelAdmin = admin.ModelAdmin


@admin.register(Conversation)
class ConversationAdmin(ModelAdmin):
    list_display = ["name", "agent_name", "who", "state", "message_count", "token_count", "updated"]
    list_filter = [AgentFilter, EndingFilter, WhoFilter, ("updated_at", admin.DateFieldListFilter)]
    list_select_related = ["user"]
    list_per_page = 50
    ordering = ["-updated_at"]
    search_fields = ["title"]  # Shows the box. `get_search_results` does the search.
    search_help_text = _("Finds titles, ids, usernames and the text of messages. Put a phrase in quotes.")
    show_facets = admin.ShowFacets.NEVER

    def has_view_permission(self, request: HttpRequest, obj: Conversation | None = None) -> bool:
        # Django's default also accepts the change permission, which the live page does not.
        return request.user.has_perm("chat.view_conversation")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Conversation | None = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        return queries.with_counts(super().get_queryset(request))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Conversation], search_term: str
    ) -> tuple[QuerySet[Conversation], bool]:
        return queries.search(queryset, search_term), False

    @admin.display(description=_("title"), ordering="title")
    def name(self, conversation: Conversation) -> str:
        return format_html("<bdi>{}</bdi>", conversation)

    @admin.display(description=_("agent"), ordering="agent")
    def agent_name(self, conversation: Conversation) -> str:
        return agent_title(conversation.agent)

    @admin.display(description=_("who"))
    def who(self, conversation: Conversation) -> str:
        if conversation.user is None:
            return format_html('<span class="soft">{}</span>', _("Guest"))
        return conversation.user.get_username()

    @admin.display(description=_("state"), ordering="state")
    def state(self, row: Any) -> str:
        return format_html('<span class="badge {}">{}</span>', row.state, STATES[row.state])

    @admin.display(description=_("messages"), ordering="message_count")
    def message_count(self, row: Any) -> str:
        return formats.number_format(row.message_count, force_grouping=True)

    @admin.display(description=_("tokens"), ordering="token_count")
    def token_count(self, row: Any) -> str:
        return formats.number_format(row.token_count, force_grouping=True)

    @admin.display(description=_("updated"), ordering="updated_at")
    def updated(self, conversation: Conversation) -> str:
        moment = timezone.localtime(conversation.updated_at)
        return formats.date_format(
            moment, "j M, H:i" if moment.year == timezone.localdate().year else "j M Y"
        )

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        try:
            return super().changelist_view(request, {"title": _("Conversations"), **(extra_context or {})})
        except ValidationError as error:  # Django does not check that the selected ids are ids.
            raise BadRequest from error

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if request.method not in ("GET", "HEAD") or not self.has_view_permission(request):
            raise PermissionDenied
        if row := self.get_object(request, object_id):
            with suppress(NotFound), open_page(Visitor(request.user), row.pk) as page:
                request.current_app = self.admin_site.name
                return render(request, "admin/chat/conversation/page.html", self._context(request, row, page))
        return super().change_view(request, object_id)  # Django reports that there is no such conversation.

    def _context(self, request: HttpRequest, row: Conversation, page: Page) -> dict[str, Any]:
        conversation, agent = page.conversation, page.agent
        return {
            **(agent.slot_context(Context(conversation, agent)) if agent.admin_template else {}),
            **self.admin_site.each_context(request),
            **transcript_context(conversation, agent),
            "trace": trace_of(conversation, last=100),
            "conversation": conversation,
            "agent": agent,
            "agent_name": self.agent_name(row),
            "who": self.who(row),
            "state": self.state(row),
            "title": str(conversation),
            "subtitle": None,
            "opts": self.opts,
            "preserved_filters": self.get_preserved_filters(request),
            "may_delete": self.has_delete_permission(request, conversation),
        }

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """Lists only the conversations on the page that confirms a deletion.

        What a conversation holds is part of it, so it needs neither a listing nor a permission.
        """
        names = [str(conversation) for conversation in objs]
        return names, {str(_("conversations, with their messages and answers")): len(names)}, set(), []

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        # Log the id only: a title is the person's first words, which must be erased with the rest.
        untitled: Any = [
            Conversation(pk=conversation.pk, title=str(conversation.pk)) for conversation in queryset
        ]
        return super().log_deletions(request, untitled)

    def delete_model(self, request: HttpRequest, obj: Conversation) -> None:
        with suppress(NotFound):
            chat_list.erase(obj.pk)

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: Any) -> HttpResponse:
        # Django would go to the index, since it returns to the list only those who can change things.
        response = super().response_delete(request, obj_display, obj_id)
        if not self.has_view_permission(request):
            return response
        url = reverse("admin:chat_conversation_changelist", current_app=self.admin_site.name)
        filters: Any = {"preserved_filters": self.get_preserved_filters(request), "opts": self.opts}
        return redirect(add_preserved_filters(filters, url))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> None:
        for conversation in queryset:
            self.delete_model(request, conversation)
