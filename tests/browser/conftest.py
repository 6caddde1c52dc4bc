"""Two servers for all browser tests, since each takes seconds to start: one with a model and one without."""

import pytest

from tests.support.database import cloned_database
from tests.support.server import Server


@pytest.fixture(scope="package")
def site(django_db_setup, _stand_in):
    model = {"ANTHROPIC_API_KEY": _stand_in.api_key, "ANTHROPIC_BASE_URL": _stand_in.url}
    with (
        cloned_database() as url,
        Server(
            DATABASE_URL=url,
            JOURNEY_STARTS_PER_HOUR=0,
            JOURNEY_RETRY_SECONDS=0.02,
            DJANGO_SETTINGS_MODULE="tests.browser.settings",
            **model,
        ) as server,
    ):
        yield server.start()


@pytest.fixture(scope="package")
def guided_site(django_db_setup):
    with cloned_database() as url, Server(DATABASE_URL=url, JOURNEY_STARTS_PER_HOUR=0) as server:
        yield server.start()
