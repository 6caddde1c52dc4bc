"""Journey's settings, cut off from the developer's database, key and `.env`."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("JOURNEY_", "ANTHROPIC_", "OPENAI_", "OTEL_", "PG", "AWS_")) or name in {
        "DATABASE_URL",
        "REDIS_URL",
    }:
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # Or boto, given no key, would ask the network for one.
os.environ["PYTHON_DOTENV_DISABLED"] = "1"
os.environ["JOURNEY_TITLE_MODEL"] = "none"  # A title would take a turn from each test's script.
os.environ["JOURNEY_DATA_DIR"] = tempfile.mkdtemp(prefix="journey-tests-")
atexit.register(shutil.rmtree, os.environ["JOURNEY_DATA_DIR"], ignore_errors=True)

from journey.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The default takes half a second.
