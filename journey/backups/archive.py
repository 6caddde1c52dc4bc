"""A backup's file: a gzipped tar, written and read as a stream.

It holds `journey-backup.json`, `secret_key`, `uploads/...` and `database.sql.gz`, in that order.
"""

import gzip
import io
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from pydantic import AwareDatetime, BaseModel, ValidationError

from journey.errors import SetupError

FORMAT = 1
MANIFEST, KEY, UPLOADS, DATABASE = "journey-backup.json", "secret_key", "uploads/", "database.sql.gz"
CHUNK_BYTES = 1024 * 1024
_SMALL_BYTES = 1024 * 1024  # The manifest and the key are read whole.
_DAMAGE = (EOFError, tarfile.TarError, gzip.BadGzipFile, zlib.error)


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    made_at: AwareDatetime
    postgres: int  # The server's major version.
    migrations: list[tuple[str, str]]


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar

    def add(self, name: str, content: IO[bytes], size: int) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = size, 0o600, int(time.time())
        self._tar.addfile(member, content)
        _forget_members(self._tar)

    def add_bytes(self, name: str, data: bytes) -> None:
        self.add(name, io.BytesIO(data), len(data))


@contextmanager
def writing(file: IO[bytes], manifest: Manifest, key: str) -> Iterator[Writer]:
    # The dump and most uploads are compressed already, so gzip is here mainly for its checksum.
    with gzip.GzipFile("", "wb", 1, file) as packed, tarfile.open(fileobj=packed, mode="w|") as tar:
        writer = Writer(tar)
        writer.add_bytes(MANIFEST, manifest.model_dump_json().encode())
        writer.add_bytes(KEY, key.encode())
        yield writer


def members(file: IO[bytes]) -> Iterator[tuple[tarfile.TarInfo, IO[bytes]]]:
    """Yields each member with its content, from the start of the file, and then checks gzip's checksum."""
    file.seek(0)
    with gzip.GzipFile(fileobj=file, mode="rb") as packed, tarfile.open(fileobj=packed, mode="r|") as tar:
        while member := tar.next():
            content = tar.extractfile(member) if member.isfile() else None
            if content is None:
                raise tarfile.ReadError(f"{member.name!r} is not a file")
            yield member, content
            _forget_members(tar)
        while packed.read(CHUNK_BYTES):
            pass


def verify(file: IO[bytes], name: str) -> tuple[Manifest, str]:
    """Reads the whole file, and returns its manifest and key if it is a whole backup."""
    contents = members(file)
    try:
        manifest = _parse(_read_small(contents, MANIFEST), name)
    except (*_DAMAGE, ValidationError) as error:
        file.seek(0)
        if isinstance(error, EOFError | zlib.error) and file.read(2) == b"\x1f\x8b":
            raise _damaged(name) from None
        raise SetupError(f"{name} is not a file that `journey backup` made.") from None
    try:
        key = _read_small(contents, KEY).decode()
        others = (member.name for member, _ in contents if not _is_upload(member.name))
        if not key or next(others, None) != DATABASE or next(others, None):
            raise _damaged(name)
    except (*_DAMAGE, UnicodeDecodeError):
        raise _damaged(name) from None
    return manifest, key


def _read_small(contents: Iterator[tuple[tarfile.TarInfo, IO[bytes]]], name: str) -> bytes:
    found = next(contents, None)
    if found is None or found[0].name != name or found[0].size > _SMALL_BYTES:
        raise tarfile.ReadError(f"no {name}")
    return found[1].read()


def _parse(data: bytes, name: str) -> Manifest:
    if _Versioned.model_validate_json(data).format > FORMAT:
        raise SetupError(f"{name} was made by a newer release of Journey. Upgrade, and then restore it.")
    return Manifest.model_validate_json(data)


def _is_upload(name: str) -> bool:
    path = PurePosixPath(name)
    return name.startswith(UPLOADS) and str(path) == name and ".." not in path.parts


def _damaged(name: str) -> SetupError:
    return SetupError(f"{name} is cut short or damaged. Copy it again, or use another backup.")


def _forget_members(tar: tarfile.TarFile) -> None:
    """Drops tarfile's list of the members so far, which would grow with the number of uploads."""
    tar.members.clear()  # type: ignore[attr-defined]
