from tests.browser.settings import *  # noqa: F403

ROOT_URLCONF = "tests.browser.host"
JOURNEY_AGENTS = ["tests.conversations.desk.Desk"]
