"""Static files that are hashed, gzipped and cached for good, with no build step.

They are served under one hash of them all, so the links between them need no rewriting.
"""

import gzip
import hashlib
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from servestatic import ServeStaticASGI

_COMPRESSED = {".css", ".js", ".svg"}


class HashedStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        return super().url(f"{_digest()}/{name}")


def serve(application: Any) -> ServeStaticASGI:
    server = ServeStaticASGI(
        application,
        immutable_file_test=lambda *_: True,
        add_headers_function=lambda headers, *_: headers.add_header("X-Content-Type-Options", "nosniff"),
    )
    server.add_files(
        _collect(settings.JOURNEY_DATA_DIR / "static"), prefix=f"{settings.STATIC_URL}{_digest()}/"
    )
    return server


def _collect(parent: Path) -> Path:
    folder = parent / _digest()
    if folder.exists():
        return folder
    parent.mkdir(exist_ok=True)
    # The newest may still be served, by a process that is yet to be upgraded.
    for outdated in sorted(parent.glob("[0-9a-f]*"), key=lambda path: path.stat().st_mtime)[:-1]:
        shutil.rmtree(outdated, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=parent) as temporary:
        for name, source in _sources().items():
            copy = Path(temporary, "files", name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
            if copy.suffix in _COMPRESSED:
                Path(f"{copy}.gz").write_bytes(gzip.compress(source.read_bytes(), mtime=0))
        with suppress(OSError):  # Another process was quicker.
            Path(temporary, "files").rename(folder)
    return folder


@cache
def _digest() -> str:
    digest = hashlib.sha256()
    for name, source in sorted(_sources().items()):
        digest.update(name.encode() + hashlib.sha256(source.read_bytes()).digest())
    return digest.hexdigest()[:12]


def _sources() -> dict[str, Path]:
    found: dict[str, Path] = {}
    for finder in finders.get_finders():
        for name, storage in finder.list([".*"]):
            found.setdefault(name, Path(storage.path(name)))
    return found
