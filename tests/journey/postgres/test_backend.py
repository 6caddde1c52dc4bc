import pytest
from django.db import connection

from tests.support.database import administer


@pytest.mark.django_db(transaction=True)
def test_a_query_works_after_every_pooled_connection_has_died():
    connection.close()
    pool = connection.pool
    pool.open()
    for held in [pool.getconn() for _ in range(pool.max_size)]:
        pool.putconn(held)
    name = connection.settings_dict["NAME"]
    administer(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")

    with connection.cursor() as cursor:
        assert cursor.execute("SELECT 1").fetchone() == (1,)


@pytest.mark.django_db(transaction=True)
def test_a_query_outwaits_the_pools_timeout_while_every_connection_is_in_use(monkeypatch):
    connection.close()
    pool = connection.pool
    pool.open()
    held = [pool.getconn() for _ in range(pool.max_size)]
    real, waits = pool.getconn, []

    def getconn():
        waits.append(len(held))
        while len(waits) == 3 and held:
            pool.putconn(held.pop())
        return real(timeout=0.05)

    monkeypatch.setattr(pool, "getconn", getconn)
    try:
        with connection.cursor() as cursor:
            assert (cursor.execute("SELECT 1").fetchone(), len(waits)) == ((1,), 3)
    finally:
        for one in held:
            pool.putconn(one)
