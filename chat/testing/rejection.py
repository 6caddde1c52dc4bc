class Rejected(Exception):
    """The real API would refuse this request."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def require(condition: object, path: str, problem: str) -> None:
    if not condition:
        raise Rejected(f"{path}: {problem}")
