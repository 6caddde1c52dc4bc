from django.utils.translation import gettext_noop
from pydantic import Field

from chat.agents import Context, Output, tool
from chat.editor.access import may
from chat.editor.models import Post
from chat.editor.tools.entries import SaveEntry, changed, question
from chat.editor.tools.previews import TEMPLATE, saved
from chat.editor.tools.records import stamp


class SavePost(SaveEntry):
    body: str | None = Field(None, description="All of its text, as Markdown with no images or HTML.")
    image_id: int | None = Field(None, ge=0, lt=2**53, description="0 takes the image away.")


def _plan(request: SavePost) -> Post:
    more = request.model_dump(include={"body", "image_id"}, exclude_none=True)
    if request.image_id == 0:
        more["image_id"] = None
    return changed(Post, request, **more)


def _is_allowed(context: Context, request: SavePost) -> bool:
    return may(context.user, "editor.change_post" if request.id else "editor.add_post")


def _describe(context: Context, request: SavePost) -> str:
    post = _plan(request)
    return question(post, [post.body])


@tool(
    effects="database",
    allowed=_is_allowed,
    summary=_describe,
    target=lambda context, request: stamp("post", request.id, [request.image_id]),
    progress=gettext_noop("Saving the post…"),
    template=TEMPLATE,
)
def save_post(request: SavePost) -> Output:
    """Create a dated post, or change one, its state included. Give only what changes."""
    post = _plan(request)
    post.save()
    return saved(post, is_new=request.id is None)
