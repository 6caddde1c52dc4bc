"""Files made on the spot."""

from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from pypdf import PdfWriter


def image(image_format="PNG", size=(40, 30), mode="RGB", color="red", **options):
    return saved(Image.new(mode, size, color), image_format, **options)


def saved(picture, image_format, **options):
    picture.save(data := BytesIO(), image_format, **options)
    return data.getvalue()


def pdf(pages=1, *, padding=0, **encryption):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(595, 842)
    if padding:
        writer.add_attachment("padding", bytes(padding))
    if encryption:
        writer.encrypt(**encryption)
    writer.write(data := BytesIO())
    return data.getvalue()


def upload(name="notes.txt", data=b"Some notes."):
    return SimpleUploadedFile(name, data)
