"""Journey's settings, with two more pages: a plain Django form, and a count of the queries so far."""

from django.db.backends.signals import connection_created

from journey.settings import *  # noqa: F403

ROOT_URLCONF = "plain_form_urls"
QUERIES = []


def note_query(execute, sql, *arguments):
    QUERIES.append(sql)
    del QUERIES[:-10_000]
    return execute(sql, *arguments)


def note_queries(connection, **_):
    connection.execute_wrappers[:] = [note_query]


connection_created.connect(note_queries)
