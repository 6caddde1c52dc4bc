"""A site that a release filled, served by today's code. `record.py` made the files."""

import gzip
import json
import shutil
from pathlib import Path

import psycopg
import pytest

from chat.testing import StandIn
from tests.support.database import administer, database_url
from tests.support.interviewer import interviewer
from tests.support.receivers import Endpoint
from tests.support.server import Server

RELEASE = Path(__file__).parent / "3f63311"
SITE = json.loads((RELEASE / "site.json").read_text())
CARRIED_OVER = """SELECT input_tokens + output_tokens + cache_read_tokens + cache_write_tokens, cost
    FROM chat_charge ORDER BY 1"""


def interviewer_or_editor(prompt):
    return interviewer(prompt) if "## Questions" in prompt.instructions else "It is published."


@pytest.fixture(scope="module", params=["guided", "model"])
def upgraded(request, django_db_setup):
    """The server, with the exports that it gave before any job had run, and its webhook's `endpoint`."""
    name = f"released_{request.param}"
    administer(f"CREATE DATABASE {name}")
    with psycopg.connect(database_url(name)) as database:
        database.execute(gzip.decompress((RELEASE / "database.sql.gz").read_bytes()))
    settings = {"JOURNEY_SECRET_KEY": SITE["secret_key"], "JOURNEY_ALLOW_PRIVATE_WEBHOOKS": 1}
    with (
        StandIn(interviewer_or_editor) as claude,
        Endpoint() as endpoint,
        Server(DATABASE_URL=database_url(name), **settings) as server,
    ):
        if request.param == "model":
            server.env |= {"ANTHROPIC_API_KEY": claude.api_key, "ANTHROPIC_BASE_URL": claude.url}
        shutil.copytree(RELEASE / "uploads", server.folder / "data" / "uploads")
        # The recording's clock has stopped, and the receiver has a port of its own.
        server.query("UPDATE interview_devicelink SET expires_at = now() + interval '1 day'")
        server.query("UPDATE interview_webhook SET url = %s", endpoint.url)
        server.run("migrate")
        server.exported = json.loads(server.run("export_answers", "studio"))
        server.endpoint, server.claude = endpoint, claude
        server.carried_over = server.query(CARRIED_OVER)
        yield server.start()
        assert claude.rejections == []
