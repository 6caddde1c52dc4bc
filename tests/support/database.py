"""A throwaway Postgres for each pytest process, started when a test first needs it."""

import uuid
from contextlib import contextmanager
from urllib.parse import urlencode

import psycopg
import pytest
from django.conf import settings
from django.db import connection
from django.test.utils import setup_databases

from journey.postgres.cluster import Cluster

TEMPLATE = "migrated"


def database_url(name):
    return "postgresql://?" + urlencode(
        {**Cluster(settings.JOURNEY_DATA_DIR).connection_parameters, "dbname": name}
    )


def administer(*statements):
    with psycopg.connect(database_url("postgres"), autocommit=True) as admin:
        for statement in statements:
            admin.execute(statement)


@contextmanager
def cloned_database():
    """The URL of a new database: migrated, with no rows of ours. It needs `django_db_setup`."""
    name = f"clone_{uuid.uuid4().hex}"
    administer(f"CREATE DATABASE {name} TEMPLATE {TEMPLATE}")
    try:
        yield database_url(name)
    finally:
        administer(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """Replaces pytest-django's, which would create a database only if some test were marked for one."""
    with Cluster(settings.JOURNEY_DATA_DIR).running():
        administer("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")
        with django_db_blocker.unblock():
            setup_databases(verbosity=0, interactive=False, serialized_aliases=[])
            connection.close()
            connection.close_pool()
        administer(f"CREATE DATABASE {TEMPLATE} TEMPLATE {connection.settings_dict['NAME']}")
        yield
        connection.close_pool()


@pytest.fixture(autouse=True)
def _empty_job_queue(request):
    """Django's flush after a transactional test passes over Procrastinate's tables, which are unmanaged."""
    marker = request.node.get_closest_marker("django_db")
    commits = "transactional_db" in request.fixturenames or (marker and marker.kwargs.get("transaction"))
    if commits:
        request.getfixturevalue("transactional_db")
    yield
    if commits:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM procrastinate_periodic_defers; DELETE FROM procrastinate_jobs")
