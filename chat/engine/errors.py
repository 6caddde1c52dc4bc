"""The errors by which a command refuses a request, each with its HTTP status."""

from django.utils.functional import Promise
from django.utils.translation import gettext as _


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


class StoreDown(Refusal):
    """The storage for files did not answer, or refused. `cause` is for the host, and not for the person.

    It is not an `OSError`, which would mean that a file is lost and have it left out of its chat for good.
    """

    status = 503

    def __init__(self, cause: str) -> None:
        super().__init__(_("Files cannot be saved or opened just now. Please try again in a moment."))
        self.cause = cause
