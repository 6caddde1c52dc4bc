pytest_plugins = [
    "chat.testing.plugin",
    "tests.support.openai_stand_in",
    "tests.support.database",
    "tests.support.server",
    "tests.support.browser",
    "tests.support.talk",
    "tests.support.receivers",
]
