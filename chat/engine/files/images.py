"""Re-encodes every image: upright, no larger than a model uses, and with none of its metadata."""

from io import BytesIO
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from chat.engine.files.content import MEGABYTE, Content, Unusable

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000  # The API's limit once a request has more than 20 images.
MAX_MEGAPIXELS = 52
_LARGEST_PNG = MEGABYTE


def read_image(data: bytes, image_format: str, *, side: int = LONGEST_SIDE) -> Content:
    from PIL import Image, ImageOps  # Most processes never see an image.

    try:
        with Image.open(BytesIO(data), formats=[image_format]) as opened:
            if opened.width * opened.height > MAX_MEGAPIXELS * 1_000_000:
                raise Image.DecompressionBombError
            # The first frame will do for an animation, but a scan would silently lose pages.
            if image_format == "TIFF" and getattr(opened, "is_animated", False):
                raise Unusable(_("This image has several pages. Save it as a PDF."))
            opened.draft(None, (side, side))
            image = _in_plain_colours(opened)
            image.thumbnail((side, side))
            image = ImageOps.exif_transpose(image)
            image.info = {}
            return _encode(image, is_photo=image_format == "JPEG")
    except Unusable:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise Unusable(
            _("This image has more than %(limit)d megapixels. Attach a smaller copy.")
            % {"limit": MAX_MEGAPIXELS}
        ) from None
    except Exception:  # Each decoder fails in ways of its own.
        raise Unusable(
            _("This image is damaged or incomplete. Save it again, or take a screenshot.")
        ) from None


def _in_plain_colours(image: "Image") -> "Image":
    image.load()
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
