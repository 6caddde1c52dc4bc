"""bin/setup runs this to learn whether the `postgres` extra is needed. It exits with 1 if so."""

import shutil
import sys
from contextlib import suppress

from journey import data_folder, environment
from journey.errors import SetupError
from journey.postgres import binaries
from journey.postgres.account import Account
from journey.postgres.cluster import Cluster


def postgres_is_at_hand(*, for_tests: bool) -> bool:
    environment.load_dotenv()
    cluster = Cluster(data_folder.locate())
    account = Account.for_cluster(cluster.folder)
    if for_tests:  # They make a new cluster, whatever the settings say, and start a Redis too.
        return bool(binaries.installed(account) and shutil.which("redis-server"))
    major = cluster.major_version() if cluster.folder.exists() else None
    return bool(environment.text("DATABASE_URL") or binaries.installed(account, major))


if __name__ == "__main__":
    with suppress(SetupError, OSError):  # The command that follows will explain.
        sys.exit(not postgres_is_at_hand(for_tests="test" in sys.argv))
