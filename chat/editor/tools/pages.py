import operator

from django.utils.translation import gettext_noop
from pydantic import Field

from chat.agents import Context, Output, ToolError, tool
from chat.editor.access import may
from chat.editor.models import Page, Section
from chat.editor.tools.entries import SaveEntry, changed, question
from chat.editor.tools.previews import TEMPLATE, saved
from chat.editor.tools.records import Id, Input, check, stamp


class SaveSection(Input):
    id: Id | None = Field(None, description="Leave out to add one.")
    heading: str | None = None
    body: str | None = Field(None, description="Markdown, with no images or HTML.")
    image_id: int | None = Field(None, ge=0, lt=2**53, description="0 takes the image away.")
    position: int | None = Field(None, ge=1, le=1000, description="1 is the top. A new section goes last.")


class SavePage(SaveEntry):
    sections: list[SaveSection] = Field(
        [],
        max_length=50,
        exclude_if=operator.not_,
        description="Those to add, change or move, in turn. The others stay as they are.",
    )


def _plan(request: SavePage) -> tuple[Page, list[Section]]:
    page = changed(Page, request)
    sections = list(page.sections.all()) if page.pk else []
    for edit in request.sections:
        if edit.id is None:
            sections.append(section := Section())
        elif found := [each for each in sections if each.pk == edit.id]:
            section = found[0]
        else:
            raise ToolError(f"This page has no section with the id {edit.id}. Read the page first.")
        for name, value in edit.model_dump(include={"heading", "body"}, exclude_none=True).items():
            setattr(section, name, value)
        if edit.image_id is not None:
            section.image_id = edit.image_id or None
        if edit.position:
            sections.remove(section)
            sections.insert(edit.position - 1, section)
        check(section, exclude=["page"])
    return page, sections


def _is_allowed(context: Context, request: SavePage) -> bool:
    needed = {"editor.change_section" if edit.id else "editor.add_section" for edit in request.sections}
    return may(context.user, "editor.change_page" if request.id else "editor.add_page", *needed)


def _describe(context: Context, request: SavePage) -> str:
    page, sections = _plan(request)
    return question(page, [section.body for section in sections])


@tool(
    effects="database",
    allowed=_is_allowed,
    summary=_describe,
    target=lambda context, request: stamp("page", request.id, [edit.image_id for edit in request.sections]),
    progress=gettext_noop("Saving the page…"),
    template=TEMPLATE,
)
def save_page(request: SavePage) -> Output:
    """Create a page, or change one: its title, its state, and any of its sections. Give only what changes,
    and put all changes to one page in one call. The published page with the slug "home" is the front page."""
    page, sections = _plan(request)
    page.save()
    for position, section in enumerate(sections, 1):
        section.page, section.position = page, position
        section.save()
    return saved(page, is_new=request.id is None)
