"""Reads JSON as people really save it, and a journey file from that."""

import json
import re
from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.schema import JourneySpec
from chat.interview.definitions.translations import as_file
from chat.interview.definitions.validation import check

MAX_BYTES = 10_000_000
MAX_DEPTH = 32
MAX_FILE_VALUES = 1_000_000


def read_journey(content: bytes, *, slug: str = "") -> JourneySpec:
    document = read_json(content, _with_tidy_keys)
    return check({**document, "slug": slug} if slug and isinstance(document, dict) else document)


def read_json(content: bytes, make_object: Callable[[list[tuple[str, Any]]], Any] = dict) -> Any:
    if len(content) > MAX_BYTES:
        raise Refusal(_("The file is larger than the limit of 10 MB."))
    if sum(map(content.count, b",[{")) > MAX_FILE_VALUES:  # A value costs fifty times its bytes.
        raise Refusal(_("The file has more than the limit of a million values."))
    text = _decode(content)
    if not text.strip():
        raise Refusal(_("The file is empty."))
    text = re.sub(r"\A\s*```\w*|```\s*\Z", "", text)  # As it is copied from a chat.
    try:
        document = json.loads(text, object_pairs_hook=make_object, parse_float=_number, strict=False)
        if _depth_of(document) > MAX_DEPTH:
            raise RecursionError
    except RecursionError:
        raise Refusal(_("The file is nested more than %(depth)d deep.") % {"depth": MAX_DEPTH}) from None
    except json.JSONDecodeError as error:
        place = {
            "line": error.lineno,
            "column": error.colno,
            "cause": error.msg,
            "text": text[error.pos :][:20],
        }
        raise Refusal(
            _("The file is not valid JSON. %(cause)s at line %(line)d, column %(column)d: %(text)r") % place
        ) from None
    except ValueError as error:  # A number with thousands of digits.
        raise Refusal(_("The file is not valid JSON. %(cause)s") % {"cause": error}) from None
    return document


def write_journey(document: dict[str, Any]) -> str:
    return json.dumps(as_file(document), indent=2, ensure_ascii=False)


def _decode(content: bytes) -> str:
    """Decodes JSON by its own rule: UTF-8, or the UTF-16 or UTF-32 that its first bytes show."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].decode(error.encoding).split("\n")
        problem = _(
            "The file is not UTF-8, as JSON must be: see line %(line)d, after %(text)r. Save it again, and "
            "choose UTF-8 as the encoding. In Notepad, that is at the bottom of Save As."
        )
        raise Refusal(problem % {"line": len(lines), "text": lines[-1][-20:]}) from None
    return text.lstrip("\ufeff").rstrip("\0\x1a")


def _number(text: str) -> int | float:
    """Reads 5.0 as 5, since JSON has one kind of number and programs write it either way."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _with_tidy_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for key, value in pairs:
        name = key.strip().lower()
        if name in tidy:  # JSON would silently keep the last.
            values = {"key": name, "first": str(tidy[name])[:40], "second": str(value)[:40]}
            raise Refusal(_("“%(key)s” appears twice in one place: “%(first)s” and “%(second)s”.") % values)
        tidy[name] = value
    return {name: value for name, value in tidy.items() if value is not None}


def _depth_of(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(_depth_of, inner), default=0)
