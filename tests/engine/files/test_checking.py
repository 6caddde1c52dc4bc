import random
import struct
import zipfile
import zlib
from io import BytesIO

import pytest
from PIL import Image, ImageChops, ImageCms

from chat.engine.files.checking import check, tidy_name
from chat.engine.files.content import Unusable
from chat.engine.files.images import read_image
from tests.engine.files.samples import image, pdf, saved

WESTERN = "Café Müller – budget: €5,000 a month. “Naïve” ads."
RUSSIAN = "Мы небольшая пекарня. Бюджет: 5000 в месяц."
JAPANESE = "私たちは東京の小さなパン屋です。\n予算は月五万円です。"
NOISE = random.Random(1).randbytes(3 * 900 * 900)


def opened(data):
    return Image.open(BytesIO(check(data).data))


def claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + image()[24:29]
    return image()[:12] + header + struct.pack(">I", zlib.crc32(header)) + image()[33:]


def zipped(name):
    with zipfile.ZipFile(data := BytesIO(), "w") as archive:
        archive.writestr(name, "<xml/>")
    return data.getvalue()


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP"])
def test_an_image_becomes_a_png_or_a_jpeg_and_is_labelled_as_what_it_is(image_format):
    content = check(image(image_format))
    picture = Image.open(BytesIO(content.data))
    assert (
        content.media_type
        == picture.get_format_mimetype()
        == ("image/jpeg" if image_format == "JPEG" else "image/png")
    )
    assert picture.getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=4)


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_photo_is_turned_upright_scaled_down_and_loses_its_metadata(image_format, mode):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "Taken at home"})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = image(image_format, (4200, 210), mode, exif=exif, icc_profile=profile, comment="Taken at home")
    assert opened(data).size == (100, 2000)
    assert b"at home" in data
    assert b"at home" not in check(data).data
    assert "icc_profile" not in opened(data).info


@pytest.mark.parametrize(
    ("data", "colour"),
    [
        (image("JPEG", mode="CMYK", color=(0, 255, 255, 0)), (255, 0, 0, 255)),
        (image("PNG", mode="I;16", color=32768), (128, 128, 128, 255)),
        (image("TIFF", mode="I;16B", color=32768), (128, 128, 128, 255)),
        (image("TIFF", mode="F", color=0.5), (128, 128, 128, 255)),
        (image("PNG", mode="LA", color=(0, 0)), (0, 0, 0, 0)),
        (image("PNG", mode="1", color=1), (255, 255, 255, 255)),
        (image("GIF", save_all=True, append_images=[Image.new("RGB", (40, 30), "blue")]), (255, 0, 0, 255)),
    ],
    ids=["CMYK", "16-bit", "16-bit big-endian", "floats", "transparent", "1-bit", "animated"],
)
def test_an_unusual_image_keeps_its_colour(data, colour):
    assert opened(data).convert("RGBA").getpixel((5, 5)) == pytest.approx(colour, abs=4)


def test_a_heavy_png_becomes_a_jpeg_with_white_where_it_was_clear():
    picture = Image.frombytes("RGB", (900, 900), NOISE).convert("RGBA")
    picture.paste((0, 0, 0, 0), (0, 0, 64, 64))
    result = opened(saved(picture, "PNG"))
    assert (result.format, result.getpixel((5, 5))) == ("JPEG", (255, 255, 255))


def test_a_pdf_is_kept_from_its_header_on_and_its_pages_are_counted():
    content = check(b"\r\n" + pdf(3))
    assert (content.media_type, content.data, content.pages) == ("application/pdf", pdf(3), 3)


def test_a_pdf_that_understates_its_pages_is_not_believed():
    assert check(pdf(3).replace(b"/Count 3", b"/Count 1")).pages == 3


def test_a_pdf_that_outlasts_our_patience_is_refused(monkeypatch):
    monkeypatch.setattr("chat.engine.files.pdfs.TIMEOUT_SECONDS", 0.001)
    with pytest.raises(Unusable, match="too long"):
        check(pdf())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, name) for name in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
        ("Nous sommes une petite boulangerie à Orléans. Notre budget est de 5 000 € par mois.", "cp1252"),
        ("name,city,spend\nJosé,Málaga,€40\n", "cp1252"),
        ("MZ,ID3\n1,2", "ascii"),
        *((RUSSIAN, name) for name in ["cp1251", "koi8-r", "utf-16-le", "utf-16-be"]),
        *((JAPANESE, name) for name in ["shift_jis", "euc-jp", "iso2022_jp", "utf-16-le"]),
        ("Budget: £5,000", "cp1252"),
        ('<?xml version="1.0" encoding="ISO-8859-15"?><a>5 €</a>', "iso8859-15"),
        ("Größe: 12 Mitarbeiter, Büro in Köln", "cp850"),
        ("Jesteśmy małą firmą z Łodzi. Sprzedajemy świeże pieczywo.", "cp1250"),
        ("我们是上海的一家小面包店，每月预算五千元。", "gbk"),
        ("نحن مخبز صغير في القاهرة", "cp1256"),
        ("BMW dealers get a file that starts with %PDF-1.7", "ascii"),
        ("<svg onload='alert(1)'/>", "ascii"),
    ],
)
def test_text_opens_in_the_encoding_that_it_was_saved_in(text, encoding):
    content = check(text.encode(encoding))
    assert (content.media_type, content.data.decode()) == ("text/plain", text)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"one\r\ntwo\r\r\nthree\r\rfour\x1a", "one\ntwo\nthree\n\nfour"),
        (b"\x1b[31mFailed\x1b[0m", "Failed"),
        (b"Padded\n" * 200 + bytes(10), "Padded\n" * 200),
        (b"plain\n" * 60_000 + RUSSIAN.encode(), "plain\n" * 60_000 + RUSSIAN),
    ],
    ids=["line breaks", "a log", "padding", "late accents"],
)
def test_what_other_programs_leave_in_text_is_mended(data, text):
    assert check(data).data.decode() == text


REFUSED = {
    "nothing": (b"", "empty"),
    "JSON in a code page": ('{"city": "İzmir"}'.encode("cp1254"), "must be in UTF-8"),
    "blank": (" \r\n".encode("utf-16"), "empty"),
    "noise": (NOISE[:4000], "not an image, a PDF or text"),
    "a program": (b"\x7fELF\2\1\1" + bytes(9) + b"\3\0>\0\1\0\0\0", "not an image, a PDF or text"),
    "half a JPEG": (saved(Image.frombytes("RGB", (99, 99), NOISE), "JPEG")[:2000], "damaged"),
    "half a PNG": (image()[:50], "damaged"),
    "large": (claiming(8000, 8000), "megapixels"),
    "one pixel wide": (claiming(1, 50_000_000), "30,000 pixels long"),
    "too much to decode": (claiming(7000, 7000), "39 megapixels"),
    "a bomb": (claiming(60_000, 60_000), "megapixels"),
    "a scan": (image("TIFF", save_all=True, append_images=[Image.new("RGB", (4, 4))]), "several pages"),
    "HEIC": (b"\0\0\0\x18ftypheic" + bytes(20), "Export it as a JPEG"),
    "docx": (zipped("[Content_Types].xml"), "Save it as a PDF"),
    "doc": (b"\xd0\xcf\x11\xe0" + bytes(20), "Save it as a PDF"),
    "RTF": (rb"{\rtf1 Hello}", "Save it as a PDF"),
    "zip": (zipped("notes.txt"), "Attach the files in it"),
    "a password": (pdf(user_password="secret", algorithm="AES-128"), "protected"),
    "restrictions": (pdf(user_password="", owner_password="secret"), "protected"),
    "half a PDF": (pdf()[:200], "damaged"),
    "no pages": (pdf(0), "no pages"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_a_model_cannot_read_is_refused_with_the_reason(case):
    data, reason = REFUSED[case]
    with pytest.raises(Unusable, match=reason):
        check(data)


@pytest.mark.parametrize(
    ("name", "tidy"),
    [
        ("a\0b\r\nc.txt", "a\ufffdb c.txt"),
        ("photo\u202egnp.exe", "photognp.exe"),
        ("x" * 200 + ".pdf", "x" * 95 + "….pdf"),
        (" ", "Untitled"),
    ],
)
def test_a_name_is_one_short_honest_line(name, tidy):
    assert tidy_name(name) == tidy


def test_scaling_by_strips_gives_the_picture_that_scaling_it_whole_would():
    whole = Image.radial_gradient("L").resize((2500, 2900)).convert("RGB")
    whole.save(data := BytesIO(), "BMP")

    scaled = Image.open(BytesIO(read_image(data.getvalue(), "BMP", side=300).data))

    assert ImageChops.difference(scaled, whole.resize((259, 300))).convert("L").getextrema()[1] <= 1
