"""The operator's side of journeys, inside the Django admin."""

from chat.interview.admin import journeys  # noqa: F401  Registers it.
