"""For servers under test: Journey's settings, and an agent whose tools a test can watch and hold up."""

from journey.settings import *  # noqa: F403

JOURNEY_AGENTS = [*JOURNEY_AGENTS, "tests.processes.agent.Courier"]  # noqa: F405
PASSWORD_HASHERS = ["tests.processes.agent.QuickHasher"]
