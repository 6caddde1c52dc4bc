import operator
from typing import Literal, Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext
from pydantic import Field, model_validator

from chat.agents import Context, Output, ToolError, tool
from chat.editor.access import may
from chat.editor.models import Image, Page, Section
from chat.editor.tools.previews import TEMPLATE, entity, preview
from chat.editor.tools.records import Id, Input, Kind, get, get_item, stamp


class Delete(Input):
    kind: Literal["page", "sections", "post", "image"]
    id: Id = Field(description="For sections, the id of their page.")
    section_ids: list[Id] = Field([], max_length=100, exclude_if=operator.not_)

    @model_validator(mode="after")
    def _names_sections_only_to_delete_them(self) -> Self:
        if bool(self.section_ids) != (self.kind == "sections"):
            raise ValueError('Give section_ids with the kind "sections", and with no other.')
        return self

    @property
    def item_kind(self) -> Kind:
        return "page" if self.kind == "sections" else self.kind


def _sections(request: Delete) -> list[Section]:
    sections = list(get(Page, request.id).sections.filter(pk__in=request.section_ids))
    if missing := set(request.section_ids) - {section.pk for section in sections}:
        raise ToolError(f"This page has no section with the id {min(missing)}. Read the page first.")
    return sections


def _is_allowed(context: Context, request: Delete) -> bool:
    if request.kind == "sections":
        return may(context.user, "editor.change_page", "editor.delete_section")
    needed = [f"editor.delete_{request.kind}"]
    if request.kind == "page" and Page.objects.filter(pk=request.id, menu_items__isnull=False).exists():
        needed.append("editor.delete_menuitem")
    return may(context.user, *needed)


def _describe(context: Context, request: Delete) -> str:
    item = get_item(request.item_kind, request.id)
    words = {"kind": item._meta.verbose_name, "title": item.title}
    if request.kind == "sections":
        names = [f"“{section}”" for section in _sections(request)]
        sentence = ngettext(
            "Delete the section %(names)s from the page “%(title)s”?",
            "Delete the sections %(names)s from the page “%(title)s”?",
            len(names),
        ) % {**words, "names": ", ".join(names)}
    elif isinstance(item, Page) and (count := item.sections.count()):
        sentence = ngettext(
            "Delete the page “%(title)s” and its %(count)d section?",
            "Delete the page “%(title)s” and its %(count)d sections?",
            count,
        ) % {**words, "count": count}
    elif isinstance(item, Image) and (entries := item.shown_on):
        sentence = _("Delete the image “%(title)s”, which is shown on %(entries)s?") % {
            **words,
            "entries": ", ".join(f"“{entry}”" for entry in entries),
        }
    else:
        sentence = _("Delete the %(kind)s “%(title)s”?") % words
    return sentence


@tool(
    effects="database",
    allowed=_is_allowed,
    needs_approval=True,
    summary=_describe,
    target=lambda context, request: stamp(request.item_kind, request.id),
    progress=gettext_noop("Deleting…"),
    template=TEMPLATE,
)
def delete(request: Delete) -> Output:
    """Delete a page, some of a page's sections, a post or an image, for good. Archiving can be undone."""
    item = get_item(request.item_kind, request.id)
    if request.kind == "sections":
        for section in _sections(request):
            section.delete()
        item.save()
        line = ngettext("Deleted the section", "Deleted the sections", len(request.section_ids))
        return Output({"line": line, "cards": [preview(item)]}, for_model="Deleted.", entities=[entity(item)])
    gone = entity(item, gone=True)
    item.delete()
    line = _("Deleted the %(kind)s “%(title)s”") % {"kind": item._meta.verbose_name, "title": item.title}
    return Output({"line": line}, for_model="Deleted.", entities=[gone])
