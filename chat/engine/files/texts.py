"""Converts a text file in any common encoding to UTF-8, without what other programs leave in it."""

import re

from django.utils.translation import gettext as _

from chat.engine.core.text import clean, is_blank
from chat.engine.files.content import Content, Unusable

# Given every encoding that it knows, chardet takes short Western text for a rare DOS code page.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "cp850", "mac-roman"),
    *("cp932", "euc-jp", "iso2022_jp_2", "gb18030", "big5", "cp949"),
)
_COLOURS = r"\x1b\[[0-9;]*[A-Za-z]"  # As in a saved terminal log.
# These make chardet call text binary: colours, DOS's end mark, and capitals such as the "BM" of "BMI,age".
_LOOKS_BINARY = re.compile(rf"{_COLOURS}|\x1a\Z|\A[A-Z]{{2}}".encode())
# JSON is UTF-8, and so is XML unless it names a code page. Python's other codecs are not for files.
_CODE_PAGE = rb"(?i:iso|windows|cp|latin|shift|euc|gb|big5|koi8)[\w-]{0,20}"
_STATES_ITS_ENCODING = re.compile(
    rb"""\s*(?:\[\s*)?\{\s*"|<\?xml\s(?:[^>]*?encoding=["'](?P<name>%b))?""" % _CODE_PAGE
)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff]")


def read_text(data: bytes) -> Content:
    """Returns the text as UTF-8, or raises `Unusable`."""
    text = clean(_CONTROLS.sub("", re.sub(_COLOURS, "", _decode(data))))
    if is_blank(text):
        raise Unusable(_("This file is empty."))
    return Content("text/plain", re.sub(r"\r+\n?", _line_break, text).encode())


def _decode(data: bytes) -> str:
    import chardet  # Slow to import, and most processes read no text file.

    if stated := _STATES_ITS_ENCODING.match(data):
        name = (stated["name"] or b"UTF-8").decode()
        try:
            return data.decode(name)
        except (UnicodeError, LookupError):
            problem = _("A file of this kind must be in %(name)s, and it is not. Save it again as UTF-8.")
            raise Unusable(problem % {"name": name}) from None
    encoding = chardet.detect(
        _LOOKS_BINARY.sub(b"", data),
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        max_bytes=len(data) + 1,
    )["encoding"]
    if encoding is None:
        raise Unusable(_("This is not an image, a PDF or text. Save it as one of those, or paste its words."))
    return data.decode(encoding, "replace")


def _line_break(found: re.Match[str]) -> str:
    return "\n" if found[0].endswith("\n") else "\n" * len(found[0])
