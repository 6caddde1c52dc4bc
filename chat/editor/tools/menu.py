from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from chat.agents import Context, Entity, Output, tool
from chat.editor.access import may
from chat.editor.models import MenuItem, Page, lock_site
from chat.editor.tools.previews import TEMPLATE
from chat.editor.tools.records import Id, Input, get, menu_in_full, quoted


class Link(Input):
    label: str = Field(min_length=1, max_length=40)
    page_id: Id | None = Field(None, description="Leave out for the list of posts.")


class SetMenu(Input):
    items: list[Link] = Field(max_length=12)


def show_menu(line: str) -> Output:
    card = {
        "title": _("The menu"),
        "url": reverse("editor:home"),
        "admin_url": reverse("admin:editor_menuitem_changelist"),
        "parts": [item.label for item in MenuItem.objects.all()],
    }
    return Output(
        {"line": line, "cards": [card]},
        for_model=quoted("The menu is as follows.", menu_in_full()),
        entities=[Entity("menu", "main", "The menu")],
    )


def _is_allowed(context: Context, request: SetMenu) -> bool:
    return may(context.user, "editor.add_menuitem", "editor.change_menuitem", "editor.delete_menuitem")


def _describe(context: Context, request: SetMenu) -> str:
    if not request.items:
        return _("Remove every item from the site’s menu?")
    items = (MenuItem(label=link.label, page=_page_of(link)) for link in request.items)
    listed = ", ".join(f"“{item.label}” ({item.url})" for item in items)
    return _("Replace the site’s menu with %(items)s?") % {"items": listed}


def _page_of(link: Link) -> Page | None:
    return get(Page, link.page_id) if link.page_id else None


def _stamp(context: Context, request: SetMenu) -> list[Any]:
    lock_site()
    pages = Page.objects.filter(pk__in=[link.page_id for link in request.items if link.page_id])
    return [menu_in_full(), list(pages.order_by("pk").values("id", "slug"))]


@tool(
    effects="database",
    allowed=_is_allowed,
    needs_approval=True,
    summary=_describe,
    target=_stamp,
    progress=gettext_noop("Saving the menu…"),
    template=TEMPLATE,
)
def set_menu(request: SetMenu) -> Output:
    """Replace the whole navigation menu, so read it first. An item is hidden until its page is published."""
    MenuItem.objects.all().delete()
    for position, link in enumerate(request.items, 1):
        MenuItem.objects.create(position=position, label=link.label, page=_page_of(link))
    return show_menu(_("Saved"))
