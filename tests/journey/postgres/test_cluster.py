import os
import pwd
import shutil
import signal
import stat
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

from journey.errors import SetupError
from journey.postgres.cluster import Cluster
from tests.journey.processes import postgres_is_running, postgres_stopped_cleanly, postmaster_pid
from tests.support.server import wait_for

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="Only root runs Postgres as someone else")


def ask(cluster, sql):
    with psycopg.connect(**cluster.connection_parameters) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchone()[0] if cursor.description else None


@pytest.fixture(scope="module")
def stopped_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    cluster = Cluster(folder)
    with cluster.running():
        ask(cluster, "CREATE TABLE notes AS SELECT 'kept' AS note")
    return folder


@pytest.fixture
def folder(stopped_folder, tmp_path):
    """A copy of a data folder, as a restored backup would be. For root, root owns every file."""
    yield shutil.copytree(stopped_folder, tmp_path / "data")
    shutil.rmtree(tmp_path / "data")


def test_a_restored_copy_starts_with_its_data_and_stops_cleanly(folder):
    cluster = Cluster(folder)
    with cluster.running():
        assert ask(cluster, "SELECT note FROM notes") == "kept"
    assert postgres_stopped_cleanly(folder)


def test_it_can_be_reached_only_through_a_private_folder(folder):
    cluster = Cluster(folder)
    with cluster.running():
        assert ask(cluster, "SHOW listen_addresses") == ""
        assert stat.S_IMODE(cluster.folder.stat().st_mode) == 0o700


def test_searches_ignore_case_beyond_ascii(folder):
    cluster = Cluster(folder)
    with cluster.running():
        assert ask(cluster, "SELECT upper('café') = 'CAFÉ'")


def test_it_is_made_under_a_long_awkward_path_with_closed_parents(tmp_path):
    folder = tmp_path / "it's a folder, with $paces" / ("längere " * 20)
    folder.mkdir(parents=True)
    folder.parent.chmod(0o700)
    cluster = Cluster(folder)
    with cluster.running():
        assert ask(cluster, "SHOW server_encoding") == "UTF8"
    assert not Path(cluster.connection_parameters["host"]).is_symlink()


def test_it_runs_until_its_last_user_leaves(folder):
    with ExitStack() as second:
        with Cluster(folder).running():
            pid = postmaster_pid(folder)
            second.enter_context(Cluster(folder).running())
        assert postmaster_pid(folder) == pid
        assert ask(Cluster(folder), "SELECT note FROM notes") == "kept"
    assert postgres_stopped_cleanly(folder)


def test_users_who_come_and_go_at_once_all_find_one_cluster(tmp_path):
    def visit(_):
        cluster = Cluster(tmp_path)
        with cluster.running():
            return ask(cluster, "SELECT system_identifier FROM pg_control_system()")

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(visit, range(16)))) == 1
    assert postgres_stopped_cleanly(tmp_path)


def test_two_data_folders_run_side_by_side(folder, stopped_folder):
    one, other = Cluster(folder), Cluster(stopped_folder)
    with one.running(), other.running():
        ask(one, "UPDATE notes SET note = 'changed'")
        assert ask(other, "SELECT note FROM notes") == "kept"


def test_it_recovers_from_a_kill_even_when_the_pid_has_been_used_again(folder):
    cluster = Cluster(folder)
    with cluster.running():
        ask(cluster, "UPDATE notes SET note = 'committed'")
        os.kill(postmaster_pid(folder), signal.SIGKILL)
        wait_for(lambda: not postgres_is_running(folder))

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=cluster.folder.stat().st_uid) as bystander:
        pid_file = cluster.folder / "postmaster.pid"
        pid_file.write_text("\n".join([str(bystander.pid), *pid_file.read_text().splitlines()[1:]]))
        with cluster.running():
            assert ask(cluster, "SELECT note FROM notes") == "committed"
        assert bystander.poll() is None


def test_an_interrupted_creation_is_done_again(tmp_path):
    (tmp_path / "postgres.new" / "base").mkdir(parents=True)
    cluster = Cluster(tmp_path)
    with cluster.running():
        assert ask(cluster, "SELECT 1") == 1


def test_a_cluster_that_cannot_start_gives_the_reason(folder):
    (folder / "postgres" / "postgresql.auto.conf").write_text("shared_buffers = plenty")
    with pytest.raises(SetupError, match=r"could not start: .*contains errors"), Cluster(folder).running():
        pass


def test_a_folder_that_is_no_cluster_is_left_alone(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "notes.txt").write_text("mine")
    with pytest.raises(SetupError, match="not a Postgres cluster"), Cluster(tmp_path).running():
        pass
    assert (tmp_path / "postgres" / "notes.txt").read_text() == "mine"


@as_root
def test_root_shares_an_ordinary_users_cluster_without_taking_it_over(stopped_folder):
    nobody = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(stopped_folder, Path(name, "data"))
        subprocess.run(["chown", "-R", f"{nobody.pw_uid}:{nobody.pw_gid}", name], check=True)
        cluster = Cluster(folder)
        with cluster.running():
            assert ask(cluster, "SELECT note FROM notes") == "kept"
        assert {path.stat().st_uid for path in folder.rglob("*")} == {nobody.pw_uid}


def test_it_is_started_with_room_for_the_connections_that_are_asked_for(folder):
    cluster = Cluster(folder, connections=130)
    with cluster.running():
        assert ask(cluster, "SHOW max_connections") == "150"
