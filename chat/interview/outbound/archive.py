"""The files that were given as answers, as a zip with a folder for each interview."""

import re
from collections.abc import Iterator
from io import RawIOBase
from typing import Any
from uuid import UUID
from zipfile import ZipFile

from django.utils.http import parse_header_parameters
from django.utils.translation import gettext as _

from chat.conversations import Conversation, Refusal
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.outbound.selection import Selection
from chat.views import file_response


class _Pipe(RawIOBase):
    """Holds what `ZipFile` writes, until it is taken."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: Any) -> int:
        self.written += data
        return len(data)

    def take(self) -> bytes:
        taken, self.written = bytes(self.written), bytearray()
        return taken


def export_files(selection: Selection) -> Iterator[bytes]:
    pipe, missing = _Pipe(), []
    with ZipFile(pipe, "w") as archive:
        for batch in selection.batches():
            for interview in batch:
                for row in filter(lambda row: row.file_id, sheet_of(interview).settled):
                    try:
                        served = file_response(Conversation(pk=interview.pk), UUID(row.file_id))
                    except Refusal:
                        missing.append(f"{interview.pk}/{row.path}")
                        continue
                    # The name that a download gets, which ends as its content does.
                    name = parse_header_parameters(served["Content-Disposition"])[1]["filename"]
                    archive.writestr(f"{interview.pk}/{row.path} {_plain(name)}", served.content)
                    yield pipe.take()
            yield b""
        if missing:
            archive.writestr("missing.txt", "\n".join([_("These files could not be read:"), *missing]))
    yield pipe.take()


def _plain(name: str) -> str:
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)
