from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from chat.agents import Context, Output, ToolError, in_database, tool
from chat.ai import ModelError
from chat.ai import generate_image as draw
from chat.editor.access import may
from chat.editor.models import Image
from chat.editor.tools.previews import TEMPLATE, saved
from chat.editor.tools.records import Input, quoted


class GenerateImage(Input):
    prompt: str = Field(min_length=1, max_length=4000, description="What to draw, in detail.")
    title: str = Field(min_length=1, max_length=100, description="A name for staff to find it by.")
    alt: str = Field(min_length=1, max_length=300, description="What it shows, for those who cannot see it.")


def image_model() -> str:
    return str(getattr(settings, "JOURNEY_IMAGE_MODEL", ""))


def _describe(context: Context, request: GenerateImage) -> str:
    if not image_model():
        raise ToolError("No image model is set up on this site.")
    sentence = _(
        "Have %(model)s draw “%(title)s”? The prompt is sent to it, and it may charge for the image."
    )
    return sentence % {"model": image_model(), "title": request.title}


def _save(image: Image) -> Output:
    image.save()
    return saved(image, is_new=True)


@tool(
    effects="once",
    allowed=lambda context, request: may(context.user, "editor.add_image"),
    needs_approval=True,
    summary=_describe,
    target=lambda context, request: image_model(),
    progress=gettext_noop("Drawing…"),
    timeout=200,
    template=TEMPLATE,
)
async def generate_image(request: GenerateImage) -> Output:
    """Draw a new image and add it to the site's library. To show it, give its id to a section or a post."""
    try:
        drawn = await draw(request.prompt)
    except ModelError as error:
        # The provider's message can name the account or the key, so only a 400's is passed on.
        why = quoted("The prompt was refused, as follows.", str(error)) if error.status == 400 else error.kind
        raise ToolError(f"No image was added: {why}") from None
    image = Image(title=request.title, alt=request.alt, media_type=drawn.media_type, data=drawn.data)
    return await in_database(_save, image)
