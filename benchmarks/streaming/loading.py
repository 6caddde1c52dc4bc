"""How soon Journey serves its first page, and how much script the chat page loads."""

import re
import time

from benchmarks.streaming import servers
from benchmarks.streaming.rounds import connected
from tests.support.client import Client
from tests.support.server import Server


async def loading(mock_url, report):
    with servers.journey(mock_url) as target:
        async with connected(target, 1) as ([reader], _):
            sizes = []
            for script in re.findall(r'<script[^>]* src="([^"]+)', reader.html):
                async with reader.http.get(reader.url + script) as response:
                    assert "immutable" in response.headers["Cache-Control"], script
                    sizes.append(int(response.headers["Content-Length"]))
    report("Journey", "JavaScript on the chat page, as sent", f"{sum(sizes) / 1000:.1f} kB")

    env = {"PYTHON_DOTENV_DISABLED": 1, "ANTHROPIC_BASE_URL": mock_url, "ANTHROPIC_API_KEY": "none"}
    with Server(**env, DATABASE_URL=None, REDIS_URL=None) as server:
        server.start().stop()
        began = time.monotonic()
        async with Client(server.start().url) as client:
            assert (await client.get("/j/onboarding/")).status == 200
        report(
            "Journey", "second start, with its Postgres, until a page", f"{time.monotonic() - began:.1f} s"
        )
