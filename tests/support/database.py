"""A throwaway Postgres for each pytest process, started when a test first needs it."""

import uuid
from contextlib import contextmanager
from unittest import mock
from urllib.parse import urlencode

import psycopg
import pytest
from django.conf import settings
from django.db import connection, transaction
from django.test import TransactionTestCase
from django.test.utils import setup_databases

from journey.postgres.cluster import Cluster

TEMPLATE = "migrated"
KEPT_TABLES = {"auth_permission", "django_content_type", "django_migrations"}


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


@pytest.fixture(scope="session", autouse=True)
def _quick_flush():
    """After a transactional test, Django truncates each table and makes every permission again, which takes
    longer than most tests do. It also passes over Procrastinate's tables."""

    def delete_rows(test_case):
        tables = set(connection.introspection.table_names()) - KEPT_TABLES
        deletions = "".join(f"DELETE FROM {table};" for table in sorted(tables))
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL session_replication_role = replica; {deletions}")

    with mock.patch.object(TransactionTestCase, "_fixture_teardown", delete_rows):
        yield
