"""The API's rules for images and documents. Each is really opened."""

import base64
import binascii
from collections.abc import Iterator
from io import BytesIO

from chat.testing.content import Json, blocks_of
from chat.testing.rejection import Rejected, require

# The limits of the models with the smallest context.
_MAX_IMAGES = _MAX_PAGES = 100
_MAX_IMAGE_LENGTH = 10 * 1024 * 1024
_MANY_IMAGES = 20


class _Unreadable(Exception):
    pass


def check_media(messages: list[Json]) -> None:
    sides: dict[str, int] = {}
    unreadable: dict[str, str] = {}
    pages = 0
    for path, block in _blocks(messages):
        try:
            if block["type"] == "image":
                sides[path] = _longest_side(block["source"], f"{path}.source")
            elif block["type"] == "document":
                pages += _pages(block["source"], f"{path}.source")
        except _Unreadable as problem:
            unreadable[path] = f"{path}.source: {problem}"
    if unreadable:
        raise Rejected("; ".join(unreadable.values()), code="media_processing_failed", paths=list(unreadable))
    require(len(sides) <= _MAX_IMAGES, "messages", f"at most {_MAX_IMAGES} images allowed")
    require(pages <= _MAX_PAGES, "messages", f"at most {_MAX_PAGES} PDF pages allowed")
    limit = 2000 if len(sides) > _MANY_IMAGES else 8000
    if too_large := [path for path, side in sides.items() if side > limit]:
        message = f"messages: image dimensions exceed {limit} pixels"
        raise Rejected(message, code="image_dimensions_too_large", paths=too_large)


def _blocks(messages: list[Json]) -> Iterator[tuple[str, Json]]:
    for index, message in enumerate(messages):
        for position, block in enumerate(blocks_of(message["content"])):
            path = f"messages.{index}.content.{position}"
            yield path, block
            if block["type"] == "tool_result":
                for place, inner in enumerate(blocks_of(block.get("content", []))):
                    yield f"{path}.content.{place}", inner


def _longest_side(source: Json, path: str) -> int:
    from PIL import Image

    require(len(source["data"]) <= _MAX_IMAGE_LENGTH, path, "image exceeds 10 MB")
    content = _decode(source, path)
    try:
        image = Image.open(content)
        image.load()
    except Exception:
        raise _Unreadable("could not process image") from None
    if image.get_format_mimetype() != source["media_type"]:
        raise _Unreadable("image does not match `media_type`")
    return max(image.size)


def _pages(source: Json, path: str) -> int:
    from pypdf import PdfReader

    if source["type"] == "text":
        require(source["data"].strip(), path, "a text document must not be blank")
        return 0
    content = _decode(source, path)
    try:
        reader = PdfReader(content)
        pages = 0 if reader.is_encrypted else len(reader.pages)
    except Exception:
        pages = 0
    if not pages:
        raise _Unreadable("the PDF is not valid, or is password protected")
    return pages


def _decode(source: Json, path: str) -> BytesIO:
    try:
        return BytesIO(base64.b64decode(source["data"], validate=True))
    except (binascii.Error, ValueError):
        raise Rejected(f"{path}: invalid base64 data") from None
