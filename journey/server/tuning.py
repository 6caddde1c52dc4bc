"""Python's defaults, changed for a process that holds thousands of sockets and must not pause."""

import gc
import resource
from contextlib import suppress


def before_loading() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError, OSError):  # macOS names a limit that it will not grant.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def after_loading() -> None:
    """Exempts all that has been loaded from garbage collection.

    A full collection would walk all of Django and the SDK, with every stream waiting.
    """
    gc.freeze()
