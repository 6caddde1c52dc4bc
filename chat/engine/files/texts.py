"""Detects a text file's encoding, and converts it to UTF-8."""

import codecs
import re
import unicodedata
from contextlib import suppress

from django.utils.translation import gettext as _

from chat.engine.core.text import is_blank
from chat.engine.files.content import Content, Unusable

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LEGACY = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "cp850", "cp866", "mac-roman"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
# Below this confidence the detector has too few accents to go on, and Windows-1252 is far the likeliest.
_MIN_CONFIDENCE = 0.1
_SAMPLE_BYTES = 50_000
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")  # As in a saved terminal log.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def read_text(data: bytes) -> Content:
    text = _COLOURS.sub("", _decode(data)).lstrip("\ufeff").rstrip("\0\x1a")
    text, controls = _CONTROLS.subn("", text)
    if controls > 1 + len(text) // 100:
        raise _not_text()
    if is_blank(text):
        raise Unusable(_("This file is empty."))
    return Content("text/plain", re.sub(r"\r+\n?", _line_break, text).encode())


def _line_break(found: re.Match[str]) -> str:
    return "\n" if found[0].endswith("\n") else "\n" * len(found[0])


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if b"\0" in data and (text := _as_unmarked_utf16(data)):
        return text
    if data.isascii() and b"\x1b$B" in data:
        return data.decode("iso2022_jp", "replace")
    text = data.decode("utf-8", "surrogateescape")
    strays = len(_STRAY_BYTE.findall(text))
    accented = len(text) - len(text.encode("ascii", "ignore")) - strays
    if strays * 2 > accented:
        return _as_legacy(data)
    # UTF-8, perhaps with a line that another program added.
    return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), text)


def _as_unmarked_utf16(data: bytes) -> str:
    """Decodes UTF-16 that has no byte order mark, or returns "" if the data does not look like it.

    It picks the byte order that gives more ASCII. Text in any script has spaces, digits or line breaks, which
    have a zero byte, and the wrong order turns those into other characters.
    """
    readings = []
    for encoding in ("utf-16-le", "utf-16-be"):
        with suppress(UnicodeDecodeError):
            readings.append(data.decode(encoding))
    text = max(readings, key=lambda text: len(text.encode("ascii", "ignore")), default="")
    sample = text[:_SAMPLE_BYTES].rstrip("\0")
    is_assigned = all(unicodedata.category(character) not in ("Cn", "Co") for character in sample)
    return text if is_assigned and re.search("[ -~\n]", sample) else ""


def _as_legacy(data: bytes) -> str:
    import chardet  # Its tables are large, and most text is UTF-8.

    # Only the lines that differ between encodings say anything about which it is.
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE_BYTES]
    guess = chardet.detect(sample, include_encodings=_LEGACY, prefer_superset=True)
    if guess["encoding"] is None:
        raise _not_text()
    if guess["confidence"] < _MIN_CONFIDENCE:
        with suppress(UnicodeDecodeError):
            return data.decode("cp1252")
    return data.decode(guess["encoding"], "replace")


def _not_text() -> Unusable:
    return Unusable(_("This is not an image, a PDF or text. Save it as one of those, or paste its words."))
