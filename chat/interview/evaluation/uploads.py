"""Makes a small real file for a respondent to upload."""

import io
from pathlib import PurePath

from django.core.files.uploadedfile import SimpleUploadedFile


def upload_named(name: str) -> SimpleUploadedFile:
    """Returns an image or a PDF if the name's extension says so, and otherwise text."""
    from PIL import Image

    formats = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".gif": "GIF", ".webp": "WEBP", ".pdf": "PDF"}
    content = io.BytesIO()
    if kind := formats.get(PurePath(name).suffix.lower()):
        Image.new("RGB", (32, 32), "white").save(content, kind)
    else:
        content.write(b"A file made for an evaluation.\n")
    return SimpleUploadedFile(name, content.getvalue())
