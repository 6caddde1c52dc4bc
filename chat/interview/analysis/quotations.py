"""Finds what a model's own sentences put in quotation marks, which a reader takes for a person's words."""

import re

_DOUBLE = '"“”„‟«»‹›「」『』＂'
# One that is never closed runs to the end. A mark after a digit opens nothing, as in 40" screen.
_QUOTATION = re.compile(
    rf"(?<!\d)[{_DOUBLE}]([^{_DOUBLE}]+)(?:[{_DOUBLE}]|$)|(?<!\w)['‘‚]([^\s'‘’].*?)['‘’](?!\w)"
)


def quotations_in(text: str) -> list[str]:
    return [(double or single).strip(" .,") for double, single in _QUOTATION.findall(text)]


def without_quotation_marks(text: str) -> str:
    return _QUOTATION.sub(lambda found: found[1] or found[2], text)
