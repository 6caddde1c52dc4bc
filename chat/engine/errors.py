"""The errors by which a command refuses a request, each with its HTTP status."""

from django.utils.functional import Promise


class Refusal(Exception):
    """A command was refused, and changed nothing. The message says why, to the person who sent it."""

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
