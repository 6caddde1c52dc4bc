import logging
import select

import psycopg
import pytest
from django.db import OperationalError, connection, transaction

from journey.logs import OUTAGE_REMINDER_SECONDS, QuietOutages


def record_of(cause, at=0):
    error = OperationalError(str(cause))
    error.__cause__ = cause
    return logging.makeLogRecord({"msg": "Failed", "exc_info": (type(error), error, None), "created": at})


def test_lost_connections_get_one_line_now_and_then():
    times = [0, 1, OUTAGE_REMINDER_SECONDS - 1, OUTAGE_REMINDER_SECONDS]
    records = [record_of(psycopg.OperationalError("refused\n\tIs it running?"), at) for at in times]
    first, last = filter(QuietOutages().filter, records)
    assert logging.Formatter().format(first).endswith("Postgres: refused")
    assert last.created == OUTAGE_REMINDER_SECONDS


@pytest.mark.parametrize("cause", [psycopg.errors.DeadlockDetected(), psycopg.ProgrammingError(), KeyError()])
def test_any_other_error_keeps_its_traceback(cause):
    records = [record_of(cause), record_of(cause)]
    assert [record.exc_info[1].__cause__ for record in filter(QuietOutages().filter, records)] == [cause] * 2


def test_a_transaction_that_postgres_ended_for_idling_counts_as_a_lost_connection(transactional_db):
    with pytest.raises(OperationalError) as error, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 1")
        select.select([connection.connection], [], [], 30)
        cursor.execute("SELECT 1")
    record = record_of(error.value.__cause__)
    assert QuietOutages().filter(record) and record.exc_info is None
