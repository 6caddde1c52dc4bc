pytest_plugins = [
    "tests.support.database",
    "tests.support.server",
    "tests.support.browser",
    "tests.support.talk",
    "tests.support.receivers",
]
