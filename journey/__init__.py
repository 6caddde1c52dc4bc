"""The deployment: settings, routes, the `journey` command and its private Postgres."""
