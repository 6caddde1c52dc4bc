"""Uploads in an S3-compatible store."""

import asyncio
import tarfile
from contextlib import ExitStack

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.errors import StoreDown
from chat.engine.threads import in_database
from chat.engine.transcript.attachments import read_all
from chat.models import Attachment, Conversation
from journey.uploads import s3 as backend
from journey.uploads.checks import check_storage
from journey.uploads.location import storage_from
from journey.uploads.removal import remove_upload
from tests.journey import referral
from tests.support import s3
from tests.support.client import Client
from tests.support.redis import Redis, free_port
from tests.support.server import Server
from tests.support.talk import publish_journey


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with s3.bucket(tmp_path_factory.mktemp("s3")) as url:
        yield f"{url}/site"


@pytest.fixture
def use(settings, monkeypatch, tmp_path):
    """Points the default storage at a URL."""

    def point_at(url):
        for name, value in {**s3.KEYS, "JOURNEY_S3_URL": url}.items():
            monkeypatch.setenv(name, value)
        settings.STORAGES = {**settings.STORAGES, "default": storage_from("JOURNEY_S3_URL")}

    settings.MEDIA_ROOT = tmp_path / "uploads"
    monkeypatch.setattr(backend, "TRIES", 1)
    return point_at


@pytest.fixture
def unreachable():
    return f"http://127.0.0.1:{free_port()}/uploads/site"


@pytest.fixture
def talk(use, bucket, start_chat, claude):
    use(bucket)
    talk = start_chat()
    talk.send("Read it", files=[SimpleUploadedFile("letter.txt", referral.LETTER)])
    return talk


def test_a_file_is_read_backed_up_and_erased_there(talk, claude, tmp_path):
    claude.add("Read.")
    talk.start_worker().finish()
    attachment = Attachment.objects.get()
    call_command("backup", tmp_path / "backup")
    Conversation.objects.all().delete()

    assert referral.LETTER.decode() in str(claude.requests)
    with tarfile.open(tmp_path / "backup") as tar:
        assert tar.extractfile(f"uploads/{attachment.path}").read() == referral.LETTER
    with pytest.raises(FileNotFoundError):
        attachment.read()
    assert not (tmp_path / "uploads").exists()


def test_an_outage_refuses_an_upload_and_loses_no_file(talk, claude, use, bucket, unreachable):
    use(unreachable)
    with pytest.raises(StoreDown, match="try again in a moment"):
        talk.send("And this", files=[SimpleUploadedFile("more.txt", b"More")])
    talk.start_worker().finish()
    assert (talk.ending, talk.conversation.files_left_out, Attachment.objects.count()) == ("failed", {}, 1)

    use(bucket)
    claude.add("Read.")
    talk.say("Now?")
    assert referral.LETTER.decode() in str(claude.requests)


def test_a_mistyped_bucket_is_not_taken_for_lost_files(talk, use, bucket):
    use(bucket.replace("/uploads/", "/mistyped/"))
    with pytest.raises(StoreDown) as raised:
        read_all(Attachment.objects.all())
    assert "NoSuchBucket" in raised.value.cause


def test_what_is_erased_in_an_outage_is_removed_after_it(talk, use, bucket, unreachable):
    attachment = Attachment.objects.get()
    use(unreachable)
    Conversation.objects.all().delete()
    job = ProcrastinateJob.objects.get(task_name=remove_upload.name)

    def run_job():
        asyncio.run(remove_upload(**job.args))

    with pytest.raises(StoreDown):  # Which has the job tried again.
        run_job()
    use(bucket)
    assert attachment.read() == referral.LETTER
    run_job()
    with pytest.raises(FileNotFoundError):
        default_storage.open(attachment.path)


def test_the_deployment_check_tries_the_store(use, bucket, unreachable):
    use(bucket)
    assert check_storage() == []
    use(unreachable)
    assert "Could not connect" in check_storage()[0].msg


@pytest.mark.skipif(not s3.WEED, reason="SeaweedFS's `weed` is not on PATH")
async def test_two_servers_share_the_store_and_a_backup_moves_it(bucket, start_server, tmp_path):
    await in_database(publish_journey, *referral.QUESTIONS)
    with Redis() as redis, ExitStack() as stack:
        redis.start()
        env = {**s3.KEYS, "JOURNEY_S3_URL": bucket, "JOURNEY_SECRET_KEY": "0123456789" * 5}
        one, other = (start_server(**env, REDIS_URL=redis.url) for _ in range(2))
        async with Client(one.url) as client:
            path = await client.start_interview("test")
            assert (await referral.send_letter(client, path)).status == 302
            await referral.finish(client.at(other.url), path)
            assert (await referral.letter_of(client.at(other.url), path)).text == referral.LETTER.decode()
            assert not [*one.folder.glob("data/uploads"), *other.folder.glob("data/uploads")]

            other.run("backup", tmp_path / "backup")
            moved = stack.enter_context(Server(**env | {"JOURNEY_S3_URL": f"{bucket}-moved"}))
            moved.run("restore", tmp_path / "backup")
            assert (await referral.letter_of(client.at(moved.start().url), path)).status == 200

            refused = start_server(**env | {"AWS_SECRET_ACCESS_KEY": "wrong"}, REDIS_URL=redis.url)
            response = await referral.letter_of(client.at(refused.url), path)
            assert response.status == 503 and "try again in a moment" in response.text
            assert "SignatureDoesNotMatch" in refused.output
