"""Logging filters that shorten or drop repetitive errors."""

from logging import Filter, LogRecord

OUTAGE_REMINDER_SECONDS = 30


def name_the_hosts_variable(record: LogRecord) -> bool:
    """Makes the error for an unknown host name the variable that would allow it, and drops its traceback."""
    record.msg = record.getMessage().replace("ALLOWED_HOSTS", "JOURNEY_ALLOWED_HOSTS")
    record.args = record.exc_info = None
    return True


class QuietOutages(Filter):
    """Logs a lost connection to Postgres as one line, at most every `OUTAGE_REMINDER_SECONDS`.

    During an outage every request, socket and job fails in the same way.
    """

    def __init__(self) -> None:
        super().__init__()
        self.next_line_at = 0.0

    def filter(self, record: LogRecord) -> bool:
        if record.name == "django.request" and not record.exc_info:
            return getattr(record, "status_code", None) != 503  # Its cause has a line of its own.
        cause = _lost_connection(record.exc_info[1] if record.exc_info else None)
        if cause is None:
            return True
        if record.created < self.next_line_at:
            return False
        self.next_line_at = record.created + OUTAGE_REMINDER_SECONDS
        record.msg = "Work is failing for want of a connection to Postgres: " + str(cause).partition("\n")[0]
        record.args = record.exc_info = record.exc_text = None
        return True


def _lost_connection(error: BaseException | None) -> BaseException | None:
    import psycopg  # Slow, and reading the settings should not be.

    while error and not isinstance(error, psycopg.Error):
        error = error.__cause__
    if not isinstance(error, psycopg.Error):
        return None
    # An error with no code is the client's own. The others are Postgres ending the session.
    state = error.sqlstate
    is_lost = (
        state.startswith(("08", "57P", "25P03")) if state else isinstance(error, psycopg.OperationalError)
    )
    return error if is_lost else None
