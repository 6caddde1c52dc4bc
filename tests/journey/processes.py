"""What the tests need to know about a private cluster's processes."""

from journey import locks


def postmaster_pid(data_folder):
    return int((data_folder / "postgres" / "postmaster.pid").read_text().split()[0])


def postgres_is_running(data_folder):
    return locks.is_held(data_folder / "postgres")


def postgres_stopped_cleanly(data_folder):
    return not postgres_is_running(data_folder) and not (data_folder / "postgres" / "postmaster.pid").exists()
