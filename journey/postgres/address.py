"""Where clients find the cluster's socket, which lies in the cluster's own folder. There is no TCP port."""

import hashlib
import os
import stat
from pathlib import Path

from journey.errors import SetupError

PORT = 5432
SOCKET = f".s.PGSQL.{PORT}"
LONGEST_SOCKET_PATH = 103


def socket_folder(cluster: Path) -> Path:
    """Returns the cluster's folder, or the path of a short link to it if libpq could not use its own."""
    if len(bytes(cluster / SOCKET)) <= LONGEST_SOCKET_PATH and "," not in str(cluster):
        return cluster
    return Path(f"/tmp/journey-{os.geteuid()}", hashlib.sha256(bytes(cluster)).hexdigest()[:16])


def make_link(cluster: Path) -> None:
    link = socket_folder(cluster)
    if link == cluster:
        return
    link.parent.mkdir(mode=0o700, exist_ok=True)
    status = link.parent.lstat()
    if status.st_uid != os.geteuid() or stat.S_IMODE(status.st_mode) != 0o700:
        raise SetupError(f"{link.parent} is not private to you. Remove it, or shorten JOURNEY_DATA_DIR.")
    if not link.is_symlink():
        link.symlink_to(cluster)


def remove_link(cluster: Path) -> None:
    if (link := socket_folder(cluster)) != cluster:
        link.unlink(missing_ok=True)
