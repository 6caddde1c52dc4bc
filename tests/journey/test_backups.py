"""What a backup holds, what a restore refuses, and that neither leaves half of its work behind."""

import gzip
import io
import json
import os
import tarfile
import tracemalloc
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection

from chat.models import Attachment
from journey.backups import archive, dumps, saving
from journey.errors import SetupError
from journey.postgres import binaries, database
from tests.support.database import administer, database_url

SQL = b"SET statement_timeout = 0;\nSET transaction_timeout = 0;\nCREATE TABLE public.notes AS SELECT 1;\n"
MANIFEST = {"format": 1, "made_at": "2026-01-02T03:04:05Z", "postgres": 17, "migrations": []}


@pytest.fixture(autouse=True)
def site(transactional_db, settings, tmp_path, monkeypatch):
    settings.JOURNEY_PRIVATE_POSTGRES = False
    settings.JOURNEY_DATA_DIR, settings.MEDIA_ROOT = tmp_path / "data", tmp_path / "data/uploads"
    settings.JOURNEY_DATA_DIR.mkdir()
    (tmp_path / "data/secret_key").write_text("the folder's key")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def spare_database(django_db_setup):
    administer("CREATE DATABASE restored")
    yield database_url("restored")
    administer("DROP DATABASE restored WITH (FORCE)")


@pytest.fixture
def empty(site, spare_database):
    """Points the commands at an empty database, and gives the names of its tables."""

    def point_at(name):
        connection.close()
        connection.close_pool()
        connection.settings_dict["NAME"] = name

    usual = connection.settings_dict["NAME"]
    with psycopg.connect(spare_database, autocommit=True) as target:
        target.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        point_at(target.info.dbname)
        yield lambda: target.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        point_at(usual)


def packed(sql=SQL, upload="uploads/chat/one", **manifest):
    contents = {
        archive.MANIFEST: json.dumps(MANIFEST | manifest).encode(),
        archive.KEY: b"the backup's key",
        upload: os.urandom(50_000),
        **({archive.DATABASE: gzip.compress(sql)} if sql else {}),
    }
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as tar:
        for name, data in contents.items():
            archive.Writer(tar).add_bytes(name, data)
    return file.getvalue()


def restore(data):
    Path("backup").write_bytes(data)
    call_command("restore", "backup")


def data_folder():
    return {str(path): path.read_bytes() for path in Path("data").rglob("*") if path.is_file()}


@pytest.fixture
def attach(start_chat, claude):
    attachments = start_chat().conversation.attachments

    def add(data=b"A letter"):
        path = default_storage.save(f"chat/{uuid.uuid4().hex}", ContentFile(data))
        return attachments.create(name="a.txt", media_type="text/plain", size=len(data), path=path)

    return add


def contents_of(name):
    with tarfile.open(name) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def test_a_file_that_is_not_a_whole_backup_of_this_release_changes_nothing(empty):
    whole, before = packed(), data_folder()
    for data, problem in [
        (b"", "not a file that `journey backup` made"),
        (SQL, "not a file that `journey backup` made"),
        (gzip.compress(SQL * 100), "not a file that `journey backup` made"),
        (whole[:40], "cut short or damaged"),
        (whole[:30_000], "cut short or damaged"),
        (whole[:-1], "cut short or damaged"),
        (flipped(whole, 30_000), "cut short or damaged"),
        (packed(sql=None), "cut short or damaged"),
        (packed(upload="uploads/../secret_key"), "cut short or damaged"),
        (packed(format=2, made_at=None), "newer release"),
        (packed(migrations=[["chat", "9999_later"]]), "newer release.*chat.9999_later"),
        (packed(sql=SQL + b"SELECT missing;\n" + b"SELECT 1;\n" * 50_000), 'psql failed.*"missing"'),
    ]:
        with pytest.raises(SetupError, match=f"{problem}.* Nothing was restored.$"):
            restore(data)
        assert (empty(), data_folder()) == ([], before), problem


def test_a_database_with_tables_is_refused():
    before = data_folder()
    with pytest.raises(SetupError, match="DATABASE_URL is not empty"):
        restore(packed())
    assert data_folder() == before


def test_a_database_that_another_process_is_setting_up_is_refused(empty):
    with database.setup_lock(), pytest.raises(SetupError, match="Another Journey process"):
        restore(packed())


def test_a_dump_that_breaks_off_between_statements_is_not_committed(empty, monkeypatch):
    @contextmanager
    def interrupted(file):
        parts = [SQL]

        def read(size):
            if not parts:
                raise KeyboardInterrupt
            return parts.pop()

        yield SimpleNamespace(read=read)

    before = data_folder()
    monkeypatch.setattr(dumps.gzip, "open", interrupted)
    with pytest.raises(KeyboardInterrupt):
        restore(packed())
    assert (empty(), data_folder()) == ([], before)


def test_a_restore_that_was_killed_can_be_run_again_from_a_pipe(empty, monkeypatch, capsys):
    default_storage.save("chat/one", ContentFile(b"Half"))
    monkeypatch.setenv("JOURNEY_SECRET_KEY", "another")
    pipe = io.BufferedReader(io.BytesIO(packed()))
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=pipe))
    monkeypatch.setattr(pipe, "seekable", lambda: False)

    call_command("restore", "-")

    files = data_folder()
    assert (empty(), len(files.pop("data/uploads/chat/one"))) == ([("notes",)], 50_000)
    assert files == {"data/secret_key": b"the backup's key", "data/secret_key.previous": b"the folder's key"}
    assert "JOURNEY_SECRET_KEY is not the backup's key" in capsys.readouterr().err


def test_a_backup_is_of_one_moment_and_names_the_uploads_that_it_lacks(attach, monkeypatch, capsys):
    kept, erased, lost = attach(), attach(), attach()
    default_storage.delete(lost.path)
    add_uploads, later = saving._add_uploads, []

    def while_people_go_on(*arguments):
        later.append(attach())
        Attachment.objects.filter(pk=erased.pk).delete()
        with database.connect() as other:  # A server can restart meanwhile.
            assert other.execute("SELECT pg_try_advisory_lock(%s)", [database.SETUP_LOCK]).fetchone()[0]
        return add_uploads(*arguments)

    monkeypatch.setattr(saving, "_add_uploads", while_people_go_on)
    with pytest.raises(SystemExit, match="3"):
        call_command("backup", "backup")

    contents, said = contents_of("backup"), capsys.readouterr().err
    dump = gzip.decompress(contents[archive.DATABASE]).decode()
    assert [name for name in contents if name.startswith("uploads/")] == [f"uploads/{kept.path}"]
    assert [one.path in dump for one in [kept, erased, *later]] == [True, True, False]
    assert "left out: 1." in said and f"damaged: 1, such as {lost.path}" in said


def test_memory_does_not_grow_with_the_uploads(attach):
    for _ in range(24):
        attach(bytes(1_000_000))
    tracemalloc.start()
    try:
        with Path("backup").open("w+b") as file:
            saving.save(file, scratch=Path())
            archive.verify(file, "backup")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8_000_000


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        (None, "pg_dump is not installed.*postgresql-client-"),
        ("echo 'pg_dump (PostgreSQL) 12.1'", "pg_dump is version 12, and the database is Postgres"),
        (
            "echo 'pg_dump (PostgreSQL) 99'; [ $1 = --version ] || { echo 'No space left' >&2; exit 1; }",
            "pg_dump failed: No space left",
        ),
    ],
)
def test_a_backup_that_fails_says_why_and_leaves_no_file(tmp_path, monkeypatch, script, problem):
    program = tmp_path / "data/pg_dump"
    program.write_text(f"#!/bin/sh\n{script}")
    program.chmod(0o755)
    monkeypatch.setattr(binaries, "clients", lambda name: [program] if script else [])

    with pytest.raises(SetupError, match=f"{problem}.*No backup was made"):
        call_command("backup", "backup")

    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_backup_replaces_no_file_and_makes_no_database(settings):
    before = data_folder()
    with pytest.raises(SetupError, match="exists already"):
        call_command("backup", "data/secret_key")
    with pytest.raises(SetupError, match="is a folder"):
        call_command("backup", "data")
    with pytest.raises(SetupError, match="no folder missing"):
        call_command("backup", "missing/backup")
    settings.JOURNEY_PRIVATE_POSTGRES = True
    with pytest.raises(SetupError, match="There is no database in"):
        call_command("backup", "backup")
    assert data_folder() == before
