from collections.abc import Sequence

from chat.testing.turns import HttpError


class Rejected(Exception):
    """The real API would refuse this request."""

    def __init__(self, message: str, status: int = 400, *, code: str = "", paths: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.response = HttpError(status, message, code=code, paths=paths)


def require(condition: object, path: str, problem: str) -> None:
    if not condition:
        raise Rejected(f"{path}: {problem}")
