"""Identifies a file from its bytes. Its name and its declared type are ignored."""

import re
import unicodedata
from pathlib import PurePosixPath

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.engine.core.text import clean
from chat.engine.files.content import Content, Unusable
from chat.engine.files.images import read_image
from chat.engine.files.pdfs import read_pdf
from chat.engine.files.texts import read_text

_NAME_LENGTH = 100
_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")

# File signatures, by Pillow's name for each format. Its other decoders are never used.
_IMAGES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"\0...ftypavi[fs]",
    "TIFF": rb"II\*\0|MM\0\*",
    "BMP": rb"BM....\0\0\0\0",
}
_OFFICE = gettext_lazy("Word, Excel and similar files can’t be read. Save it as a PDF, or as text or CSV.")
_REFUSED = {
    rb"\0...ftyp(hei[cxms]|hev[cx]|m[is]f1)": gettext_lazy(
        "HEIC photos can’t be read. Export it as a JPEG, or attach a screenshot of it."
    ),
    rb"\xd0\xcf\x11\xe0|\{\\rtf": _OFFICE,
    rb"PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|word/|xl/|ppt/|mimetype|Index/)": _OFFICE,
    rb"PK\x03\x04|\x1f\x8b|Rar!\x1a|7z\xbc\xaf": gettext_lazy(
        "Archives can’t be read. Attach the files in it, or save the document as a PDF."
    ),
}


def check(data: bytes) -> Content:
    """Returns the file as it is stored, or raises `Unusable`. It can take seconds, so hold no lock."""
    if _is_pdf(data):
        return read_pdf(data)
    for image_format, signature in _IMAGES.items():
        if re.match(signature, data, re.DOTALL):
            return read_image(data, image_format)
    for signature, reason in _REFUSED.items():
        if re.match(signature, data, re.DOTALL):
            raise Unusable(reason)
    return read_text(data)


def tidy_name(name: str) -> str:
    """Returns a file name as one short line, with no control characters or text-direction overrides."""
    name = unicodedata.normalize("NFC", _DIRECTION_OVERRIDES.sub("", clean(name)))
    name = " ".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in name).split())
    if len(name) > _NAME_LENGTH:
        suffix = PurePosixPath(name).suffix[:10]
        name = f"{name[: _NAME_LENGTH - len(suffix) - 1]}…{suffix}"
    return name or _("Untitled")


def _is_pdf(data: bytes) -> bool:
    # Readers allow some junk ahead of the header, but a text may also just mention it.
    return data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"startxref" in data[-1024:])
