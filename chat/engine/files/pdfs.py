"""Checks a PDF and counts its pages, without converting it.

It is opened in a process of its own, since a small one can keep a parser busy for ever, and a thread cannot
be stopped.
"""

import subprocess
import sys
from pathlib import Path

from django.utils.translation import gettext as _

from chat.engine.files.content import Content, Unusable

TIMEOUT_SECONDS = 10
_COUNTER = Path(__file__).with_name("count_pages.py")


def read_pdf(data: bytes) -> Content:
    data = data[data.index(b"%PDF-") :]
    advice = _("Open it, print it to a new PDF, and attach that.")
    try:
        # -P keeps this folder's modules from shadowing the parser's.
        counted = subprocess.run(
            [sys.executable, "-P", _COUNTER], input=data, stdout=subprocess.PIPE, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Unusable(f"{_('This PDF takes too long to open.')} {advice}") from None
    verdict = counted.stdout.decode().strip()
    if verdict == "encrypted":
        raise Unusable(f"{_('This PDF is protected, by a password or against changes.')} {advice}")
    if not verdict.isdecimal():
        raise Unusable(f"{_('This PDF is damaged or incomplete.')} {advice}")
    if verdict == "0":
        raise Unusable(_("This PDF has no pages."))
    return Content("application/pdf", data, int(verdict))
