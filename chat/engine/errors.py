from django.utils.functional import Promise


class Refusal(Exception):
    """A command changed nothing. The message says why, in words for the person who sent it."""

    status = 422

    def __init__(self, message: str | Promise) -> None:
        super().__init__(str(message))


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooMany(Refusal):
    status = 429
