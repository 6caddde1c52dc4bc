from typing import Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field, model_validator

from chat.agents import Context, Output, ToolError, tool
from chat.editor.access import may
from chat.editor.models import Image
from chat.editor.tools.previews import TEMPLATE, saved
from chat.editor.tools.records import Id, Input, check, get, quoted, stamp


class SaveImage(Input):
    id: Id | None = Field(None, description="Leave out to add an attached image.")
    attachment: str | None = Field(None, description="The file's name. Leave out if only one is attached.")
    title: str | None = Field(None, description="A name for staff to find it by.")
    alt: str = Field(min_length=1, max_length=300, description="What it shows, for those who cannot see it.")

    @model_validator(mode="after")
    def _keeps_its_picture(self) -> Self:
        if self.id and self.attachment:
            raise ValueError("An image's picture cannot be replaced. Leave out the id to add a new image.")
        return self


def _from_attachment(context: Context, name: str | None) -> Image:
    images = {file.name: file for file in context.attachments() if file.media_type.startswith("image/")}
    if not images:
        raise ToolError("No image is attached to this chat. Ask the person to attach one.")
    if name is None and len(images) == 1:
        [name] = images
    if name not in images:
        raise ToolError(quoted("Name one of the attached images in this list.", list(images)))
    file = images[name]
    return Image(title=file.name, media_type=file.media_type, data=file.read())


def _is_allowed(context: Context, request: SaveImage) -> bool:
    return may(context.user, "editor.change_image" if request.id else "editor.add_image")


def _describe(context: Context, request: SaveImage) -> str:
    image = get(Image, request.id)
    entries = ", ".join(f"“{entry}”" for entry in image.shown_on if entry.is_public)
    sentence = _("Change the alt text of the image “%(title)s”, which visitors see on %(entries)s?")
    return sentence % {"title": image, "entries": entries}


@tool(
    effects="database",
    allowed=_is_allowed,
    summary=_describe,
    target=lambda context, request: stamp("image", request.id),
    progress=gettext_noop("Saving the image…"),
    template=TEMPLATE,
)
def save_image(context: Context, request: SaveImage) -> Output:
    """Add an image that the person attached to the site's library, or change an image's title or alt text.
    To show it, give its id to a section or a post."""
    image = get(Image, request.id) if request.id else _from_attachment(context, request.attachment)
    image.title, image.alt = request.title or image.title, request.alt
    check(image, exclude=["data"])
    image.save()
    return saved(image, is_new=request.id is None)
