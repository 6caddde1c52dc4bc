"""A script: reads a PDF from standard input, and prints its number of pages, "encrypted" or "damaged"."""

import logging
import resource
import sys
from contextlib import suppress
from io import BytesIO

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

_LIMITS = {resource.RLIMIT_AS: 512 * 1024 * 1024, resource.RLIMIT_CPU: 30, resource.RLIMIT_CORE: 0}


def verdict(data: bytes) -> str:
    try:
        reader = PdfReader(BytesIO(data))
        if reader.is_encrypted:
            return "encrypted"
        # Each page is visited, because the count that a file declares can be false.
        return str(len([page.get_contents() for page in reader.pages]))
    except (DependencyError, FileNotDecryptedError, NotImplementedError):
        return "encrypted"
    except Exception:
        return "damaged"


if __name__ == "__main__":
    logging.disable()
    for kind, limit in _LIMITS.items():
        with suppress(ValueError, OSError):  # macOS cannot limit memory.
            resource.setrlimit(kind, (limit, limit))
    print(verdict(sys.stdin.buffer.read()))
