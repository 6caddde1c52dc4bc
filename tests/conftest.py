import gc

gc.set_threshold(20_000, 10, 10)  # As the `journey` command does.

pytest_plugins = [
    "chat.testing.plugin",
    "tests.support.openai_stand_in",
    "tests.support.database",
    "tests.support.server",
    "tests.support.browser",
    "tests.support.talk",
    "tests.support.receivers",
]
