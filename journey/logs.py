from logging import LogRecord


def name_the_hosts_variable(record: LogRecord) -> bool:
    """A request for an unknown host needs no traceback, only the variable that would allow it."""
    record.msg = record.getMessage().replace("ALLOWED_HOSTS", "JOURNEY_ALLOWED_HOSTS")
    record.args = record.exc_info = None
    return True
