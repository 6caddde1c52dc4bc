"""The data folder holds what must outlive the code: the secret key, uploads and the private Postgres."""

import secrets
from pathlib import Path

from journey import checkout, environment, locks
from journey.errors import SetupError


def locate() -> Path:
    if chosen := environment.text("JOURNEY_DATA_DIR"):
        return Path(chosen).resolve()
    if checkout.ROOT:
        return (checkout.ROOT / ".data").resolve()
    return Path(environment.text("XDG_DATA_HOME") or Path.home() / ".local" / "share", "journey").resolve()


def secret_key(folder: Path, given: str = "") -> str:
    """Returns the given key, or else the folder's. The folder and its key are made on first use."""
    path = folder / "secret_key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if given:
            return given
        if not path.exists():
            _write_once(path, secrets.token_urlsafe(50))
        key = path.read_text().strip()
    except OSError as error:
        raise SetupError(
            f"Cannot use the data folder {folder}: {error.strerror}. Set JOURNEY_DATA_DIR to another."
        ) from error
    if not key:
        raise SetupError(f"{path} is empty. Delete it to get a new key, which signs everyone out.")
    return key


def stored_secret_key(folder: Path) -> str:
    """Returns the folder's own key, or "" if it has none."""
    path = folder / "secret_key"
    return path.read_text().strip() if path.exists() else ""


def replace_secret_key(folder: Path, key: str) -> None:
    """Makes this the folder's key. Another that it had is kept as `secret_key.previous`."""
    if (previous := stored_secret_key(folder)) not in {"", key}:
        _write(folder / "secret_key.previous", previous)
    _write(folder / "secret_key", key)


def put_back_secret_key(folder: Path, key: str) -> None:
    """Undoes `replace_secret_key`, given what `stored_secret_key` returned before it."""
    if stored_secret_key(folder) == key:
        return
    if key:
        (folder / "secret_key.previous").replace(folder / "secret_key")
    else:
        (folder / "secret_key").unlink()


def _write_once(path: Path, content: str) -> None:
    """Writes the file atomically, unless it exists.

    Two processes that start together then agree on one key, and neither can read half of it.
    """
    with locks.hold(path.parent):
        if not path.exists():
            _write(path, content)


def _write(path: Path, content: str) -> None:
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(content)
    draft.rename(path)
