"""The system account that Postgres runs as. Postgres refuses to run as root, so root uses another."""

import os
import pwd
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from journey.errors import SetupError


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @classmethod
    def for_cluster(cls, folder: Path) -> Self:
        if os.geteuid() != 0:
            return cls(os.geteuid(), os.getegid())
        if folder.exists() and (status := folder.stat()).st_uid != 0:
            return cls(status.st_uid, status.st_gid)
        for name in ["postgres", "nobody"]:
            with suppress(KeyError):
                user = pwd.getpwnam(name)
                return cls(user.pw_uid, user.pw_gid)
        raise SetupError("Postgres cannot run as root, and there is no `postgres` or `nobody` user.")

    @property
    def is_borrowed(self) -> bool:
        return self.uid != os.geteuid()

    def take_over(self, folder: Path) -> None:
        """Gives a folder, new or restored from a copy, the owner and mode that Postgres insists on."""
        if self.is_borrowed and folder.stat().st_uid != self.uid:
            for path in [*folder.rglob("*"), folder]:
                self.take(path)
        folder.chmod(0o700)

    def take(self, path: Path) -> None:
        if self.is_borrowed:
            os.chown(path, self.uid, self.gid, follow_symlinks=False)

    def path_to(self, folder: Path, descriptor: int) -> Path:
        """Returns the path by which a child that inherits the folder's descriptor can reach the folder."""
        # Another account may be barred from the folder's parents (/root, say). A path in /proc skips them.
        shortcut = Path(f"/proc/self/fd/{descriptor}")
        return shortcut if self.is_borrowed and shortcut.exists() else folder

    def spawn(
        self, command: Sequence[str | Path], *, output: int, pass_fds: Sequence[int] = ()
    ) -> subprocess.Popen[bytes]:
        identity: dict[str, Any] = {"user": self.uid, "group": self.gid, "extra_groups": []}
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            pass_fds=pass_fds,
            cwd="/",
            # Neither our secrets nor a stray PGPORT should reach it.
            env={"PATH": os.defpath, "LC_ALL": "C"},
            # Ctrl-C is for Journey, which still needs the database while it winds down.
            start_new_session=True,
            **(identity if self.is_borrowed else {}),
        )
