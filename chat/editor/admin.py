from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from chat.editor.image_form import NewImageForm
from chat.editor.models import Image, MenuItem, Page, Post, Section, lock_site
from chat.editor.search import search

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
    StackedInline = admin.StackedInline[Section, Page]
else:
    ModelAdmin, StackedInline = admin.ModelAdmin, admin.StackedInline


class SiteAdmin(ModelAdmin):
    """An admin that takes the site's lock to write.

    Nothing can then change between the agent's check and its write.
    """

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        lock_site()
        super().save_model(request, obj, form, change)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        lock_site()
        super().delete_model(request, obj)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        lock_site()
        super().delete_queryset(request, queryset)


class SearchableAdmin(SiteAdmin):
    search_fields = ["title"]  # Only shows the box.
    ordering = ["-updated_at"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        return search(queryset, search_term) if search_term.strip() else queryset, False


class EntryAdmin(SearchableAdmin):
    list_display = ["title", "slug", "state", "updated_at"]
    list_filter = ["state"]
    prepopulated_fields = {"slug": ["title"]}


class SectionInline(StackedInline):
    model = Section
    extra = 0


@admin.register(Page)
class PageAdmin(EntryAdmin):
    inlines = [SectionInline]


admin.site.register(Post, EntryAdmin)


@admin.register(Image)
class ImageAdmin(SearchableAdmin):
    list_display = ["title", "alt", "updated_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Image]:
        return super().get_queryset(request).defer("data")

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        if obj is None:
            options["form"] = NewImageForm
        return super().get_form(request, obj, change, **options)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["picture"] if obj else []

    @admin.display(description=_("picture"))
    def picture(self, image: Image) -> str:
        return format_html('<img src="{}" alt="{}" width="280">', image.get_absolute_url(), image.alt)


@admin.register(MenuItem)
class MenuItemAdmin(SiteAdmin):
    list_display = ["label", "position", "page"]
