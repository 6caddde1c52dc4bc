import pytest

from tests.admin.records import staff


@pytest.fixture
def reader(db, client):
    client.force_login(staff("view"))
    return client
