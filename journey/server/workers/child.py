"""What a child is told by its parent, and how it is started. It is the parent's own command, run again."""

import json
import os
import sys
import threading
from asyncio import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

_VARIABLE = "_JOURNEY_CHILD"


@dataclass(frozen=True)
class Child:
    channel: int  # The descriptor on which it gets connections.
    deployment: str
    redis_url: str
    is_first: bool

    async def spawn(self) -> subprocess.Process:
        return await subprocess.create_subprocess_exec(
            sys.executable,
            *sys.orig_argv[1:],
            env={**os.environ, _VARIABLE: json.dumps(asdict(self))},
            stdin=subprocess.PIPE,
            pass_fds=[self.channel],
            start_new_session=True,  # Ctrl-C is for the parent, which stops everything in order.
        )

    @classmethod
    def of_this_process(cls) -> Self | None:
        """Returns what the parent said, if this is a child. From then on, it dies if the parent does."""
        if not (said := os.environ.pop(_VARIABLE, None)):
            return None
        lifeline = os.dup(0)
        # A program that inherited the pipe and outlived this process would hide its end from the parent.
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), 0)
        threading.Thread(target=_die_with_parent, args=[lifeline], name="parent-watch", daemon=True).start()
        return cls(**json.loads(said))


def _die_with_parent(lifeline: int) -> None:
    """Waits for the end of a pipe that only the parent holds open, and exits as if killed with it."""
    os.read(lifeline, 1)
    os._exit(1)
