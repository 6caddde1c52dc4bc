"""API tokens in the admin: a list, and revoking. A token acts as its user, so only a shell can make one."""

from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from chat.models import Token

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Token]
else:
    ModelAdmin = admin.ModelAdmin


@admin.register(Token)
class TokenAdmin(ModelAdmin):
    list_display = ["__str__", "user", "is_valid", "used_on", "created_at"]
    list_select_related = ["user"]
    readonly_fields = ["user", "created_at", "used_on", "revoked_at"]
    fields = ["name", *readonly_fields]
    actions = ["revoke"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        context = {"title": _("API tokens"), "subtitle": _("Make one with the command create_token.")}
        if not all(map(str.isdecimal, request.POST.getlist("_selected_action"))):
            raise BadRequest  # Django does not check that the selected ids are ids.
        return super().changelist_view(request, context)

    @admin.display(description=_("valid"), boolean=True)
    def is_valid(self, token: Token) -> bool:
        return token.revoked_at is None

    @admin.action(description=_("Revoke the selected tokens"), permissions=["change"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        count = tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        self.message_user(request, ngettext("Revoked %d token.", "Revoked %d tokens.", count) % count)
