import signal
import socket

import pytest

from tests.journey.processes import postgres_stopped_cleanly
from tests.support.database import administer, database_url
from tests.support.server import Server

COUNT_USERS = ["shell", "--verbosity", "0", "--command", "print(User.objects.count())"]


@pytest.fixture
def site():
    with Server() as site:
        yield site


@pytest.fixture(scope="module")
def private_site():
    """For the tests that need a Postgres of their own, so that only the first has to migrate one."""
    with Server() as site:
        yield site


def test_two_first_commands_at_once_share_a_migrated_database_and_leave_nothing_running(private_site):
    site = private_site
    assert not (site.folder / "data").exists()
    commands = [site.spawn(*COUNT_USERS), site.spawn(*COUNT_USERS)]
    assert [command.communicate()[0] for command in commands] == ["0\n", "0\n"]
    assert postgres_stopped_cleanly(site.folder / "data")


def test_a_terminated_command_stops_the_postgres_that_it_started(private_site):
    site = private_site
    with site.spawn("shell", "-v0", "-c", "import time; print(flush=True); time.sleep(60)") as command:
        command.stdout.readline()
        command.terminate()
    assert command.returncode == 128 + signal.SIGTERM
    assert postgres_stopped_cleanly(site.folder / "data")


def test_help_and_typing_mistakes_start_no_database(site):
    assert "serve" in site.run()
    assert site.run("--version").startswith("Journey ")
    assert "Did you mean serve?" in site.attempt("sevre").stderr
    assert "Use `serve`" in site.attempt("runserver").stderr
    assert not (site.folder / "data" / "postgres").exists()


@pytest.mark.parametrize("command", [["serve", "--port", "0"], COUNT_USERS])
def test_an_unreachable_database_gets_one_line(site, command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        site.env["DATABASE_URL"] = f"postgres://app:hunter2@127.0.0.1:{closed.getsockname()[1]}/intake"
        result = site.attempt(*command)
    [line] = result.stderr.splitlines()
    assert line.startswith("Cannot connect to DATABASE_URL")
    assert "hunter2" not in line
    assert (result.returncode, result.stdout) == (1, "")


def test_a_command_does_not_migrate_a_database_that_is_not_ours(site, django_db_setup):
    administer("CREATE DATABASE unmigrated")
    site.env["DATABASE_URL"] = database_url("unmigrated")
    assert "Run `journey migrate`" in site.attempt(*COUNT_USERS).stderr
    site.run("migrate")
    assert site.run(*COUNT_USERS) == "0\n"


def test_help_lists_journeys_own_commands_first(site):
    words = site.run("--help").split()

    assert (
        words.index("serve")
        < words.index("export_answers")
        < words.index("Django's")
        < words.index("makemigrations,")
    )
