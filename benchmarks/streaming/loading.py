"""How soon Journey serves its first page."""

import time

from tests.support.client import Client
from tests.support.server import Server


async def loading(mock_url, report):
    env = {"PYTHON_DOTENV_DISABLED": 1, "ANTHROPIC_BASE_URL": mock_url, "ANTHROPIC_API_KEY": "none"}
    with Server(**env, DATABASE_URL=None, REDIS_URL=None) as server:
        server.start().stop()
        began = time.monotonic()
        async with Client(server.start().url) as client:
            assert (await client.get("/j/onboarding/")).status == 200
        report(
            "Journey", "second start, with its Postgres, until a page", f"{time.monotonic() - began:.1f} s"
        )
