import sys
import tempfile
from pathlib import Path

import pytest

from journey.errors import SetupError
from journey.postgres import binaries, conda
from journey.postgres.account import Account


@pytest.fixture
def machine(monkeypatch):
    """A folder that stands for a machine with no Postgres, and that Postgres's account can enter."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        root.chmod(0o755)
        monkeypatch.setenv("PATH", str(root / "on-path"))
        monkeypatch.setattr(binaries, "USUAL_FOLDERS", [f"{root}/*/bin"])
        monkeypatch.setattr(conda, "cache_folder", lambda: root / "cache")
        yield root


def install(folder, version):
    folder.mkdir(parents=True)
    for name in ["initdb", "postgres"]:
        (folder / name).write_text(f"#!/bin/sh\necho '{name} (PostgreSQL) {version}'\n")
        (folder / name).chmod(0o755)
    return folder


def find(machine, major=None):
    return binaries.find(Account.for_cluster(machine / "cluster"), major)


def test_a_link_on_the_path_wins_and_is_followed(machine):
    install(machine / "17" / "bin", "17.2")
    linked = install(machine / "16" / "bin", "16.4")
    (machine / "on-path").mkdir()
    (machine / "on-path" / "initdb").symlink_to(linked / "initdb")
    assert find(machine) == linked


def test_a_new_cluster_gets_the_newest_version_and_an_old_one_its_own(machine):
    older, newer = install(machine / "16" / "bin", "16.4"), install(machine / "17" / "bin", "17.2")
    assert find(machine) == newer
    assert find(machine, 16) == older


def test_an_earlier_download_is_used_when_the_installed_version_is_too_old(machine):
    install(machine / "13" / "bin", "13.9")
    downloaded = install(machine / "cache" / "postgresql-18" / "bin", "18.1")
    (downloaded.parent / ".complete").touch()
    assert find(machine) == downloaded


def test_half_a_download_is_not_used_and_the_missing_downloader_is_named(machine, monkeypatch):
    install(machine / "cache" / "postgresql-18" / "bin", "18.1")
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(SetupError, match="pip install py-rattler"):
        find(machine)
