"""For the browsers' servers: Journey's settings, with a hasher that does not take half a second."""

from journey.settings import *  # noqa: F403

PASSWORD_HASHERS = ["tests.processes.agent.QuickHasher"]
