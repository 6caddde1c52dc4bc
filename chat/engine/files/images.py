"""Re-encodes every image: upright, no larger than a model uses, and with none of its metadata."""

from io import BytesIO
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from chat.engine.files.content import MEGABYTE, Content, Unusable

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000  # The API's limit once a request has more than 20 images.
MAX_SIDE = 30_000  # Each row costs memory of its own, however narrow it is.
MAX_MEGAPIXELS = 52
MAX_DECODED_BYTES = 150 * MEGABYTE
_STRIP = 64  # Rows of the result that are made at a time.
_LARGEST_PNG = MEGABYTE


def read_image(data: bytes, image_format: str, *, side: int = LONGEST_SIDE) -> Content:
    from PIL import Image, ImageOps  # Most processes never see an image.

    try:
        with Image.open(BytesIO(data), formats=[image_format]) as opened:
            _check_size(opened)
            # The first frame will do for an animation, but a scan would silently lose pages.
            if image_format == "TIFF" and getattr(opened, "is_animated", False):
                raise Unusable(_("This image has several pages. Save it as a PDF."))
            image = ImageOps.exif_transpose(_scaled_down(opened, side))
            image.info = {}
            return _encode(image, is_photo=image_format == "JPEG")
    except Unusable:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(MAX_MEGAPIXELS) from None
    except Exception:  # Each decoder fails in ways of its own.
        raise Unusable(
            _("This image is damaged or incomplete. Save it again, or take a screenshot.")
        ) from None


def _check_size(image: "Image") -> None:
    """Refuses a large image from its header, before any of it is decoded."""
    limit = min(MAX_MEGAPIXELS, MAX_DECODED_BYTES // _bytes_a_pixel(image) // 1_000_000)
    if min(image.width, MAX_SIDE) * min(image.height, MAX_SIDE) > limit * 1_000_000:
        raise _too_large(limit)
    if max(image.size) > MAX_SIDE:
        problem = _("This image is more than %(limit)s pixels long. Attach a part of it, or a smaller copy.")
        raise Unusable(problem % {"limit": f"{MAX_SIDE:,}"})


def _bytes_a_pixel(image: "Image") -> int:
    """Returns about how much memory its decoder needs for each pixel."""
    if image.format in ("JPEG", "MPO"):  # Decoded at a fraction of its size, unless it is progressive.
        return 2 * len(image.getbands()) if image.info.get("progressive") else 1
    copies = {"TIFF": 2, "AVIF": 3, "WEBP": 4}.get(image.format or "", 1)
    return copies * (1 if image.mode in ("1", "L", "P") else 4)


def _too_large(limit: int) -> Unusable:
    return Unusable(
        _("This image has more than %(limit)d megapixels. Attach a smaller copy.") % {"limit": limit}
    )


def _scaled_down(image: "Image", side: int) -> "Image":
    """Returns the image in plain colours and no longer than `side`.

    It goes by strips, to need no second copy.
    """
    from PIL import Image

    image.draft(None, _fitted(image.size, side))
    image.load()
    if max(image.size) <= side:
        return _in_plain_colours(image)
    width, height = _fitted(image.size, side)
    scale = image.height / height
    result = Image.new(_in_plain_colours(image.crop((0, 0, 1, 1))).mode, (width, height))
    for top in range(0, height, _STRIP):
        bottom = min(top + _STRIP, height)
        # With rows to spare on both sides, so that no seam shows.
        first, last = max(int((top - 3) * scale), 0), min(int((bottom + 3) * scale), image.height)
        strip = _in_plain_colours(image.crop((0, first, image.width, last)))
        box = (0, top * scale - first, image.width, min(bottom * scale, last) - first)
        result.paste(strip.resize((width, bottom - top), box=box), (0, top))
    result.info = image.info
    return result


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    width, height = (max(round(length * side / max(size)), 1) for length in size)
    return width, height


def _in_plain_colours(image: "Image") -> "Image":
    if image.mode.startswith("I") or image.mode == "F":
        return _in_eight_bits(image)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _in_eight_bits(image: "Image") -> "Image":
    """Scales an image to 8-bit greyscale. Pillow's own conversion clips, turning a 16-bit image white."""
    white = 65535 if image.mode.startswith("I") else 1
    image = image.convert("I") if image.mode.startswith("I;") else image
    return image.point(lambda level: level * (255 / white)).convert("L")


def _encode(image: "Image", *, is_photo: bool) -> Content:
    from PIL import Image

    if not is_photo:  # PNG keeps screenshots and drawings sharp, so it is used unless it is too large.
        image.save(png := BytesIO(), "PNG")
        if png.tell() <= _LARGEST_PNG:
            return Content("image/png", png.getvalue())
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    image.save(jpeg := BytesIO(), "JPEG", quality=85)
    return Content("image/jpeg", jpeg.getvalue())
