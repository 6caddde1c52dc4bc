pytest_plugins = ["chat.testing.plugin"]
