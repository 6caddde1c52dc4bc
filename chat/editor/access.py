"""Checks a user's permissions on the site's content."""

from typing import Any


def may(user: Any, *permissions: str) -> bool:
    """Returns whether the user has all of these permissions. As in the admin, only active staff have any."""
    return bool(user and user.is_active and user.is_staff and user.has_perms(permissions))


def may_view(user: Any, model_name: str) -> bool:
    return any(may(user, f"editor.{action}_{model_name}") for action in ("view", "change"))
