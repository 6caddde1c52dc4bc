"""The two commands as a host runs them, with real servers on both sides."""

import stat

import psycopg

from chat.engine.threads import in_database
from journey.postgres.cluster import Cluster
from tests.journey import referral
from tests.journey.processes import postgres_stopped_cleanly
from tests.support.client import Client
from tests.support.server import Server
from tests.support.talk import publish_journey


async def test_an_open_interview_with_an_upload_is_finished_in_an_empty_folder(start_server, tmp_path):
    await in_database(publish_journey, *referral.QUESTIONS)
    old, backup = start_server(), tmp_path / "journey.tar.gz"
    async with Client(old.url) as client:
        path = await client.start_interview("test")
        assert (await referral.send_letter(client, path)).status == 302
        old.run("backup", backup)
        old.kill()
        assert stat.S_IMODE(backup.stat().st_mode) == 0o600

        with Server(JOURNEY_DATA_DIR=tmp_path / "new") as new:
            assert "uploads (1)" in new.run("restore", backup)
            assert postgres_stopped_cleanly(tmp_path / "new")
            client = client.at(new.start().url)
            await referral.finish(client, path)
            assert (await referral.letter_of(client, path)).text == referral.LETTER.decode()
            with psycopg.connect(**Cluster(tmp_path / "new").connection_parameters) as restored:
                assert restored.execute("SELECT status FROM interview_interview").fetchall() == [
                    ("completed",)
                ]

    assert (tmp_path / "new/secret_key").read_text() == (old.folder / "data/secret_key").read_text()
