"""What a user may do with a journey: by their role in it, or as staff with a permission for them all.

An ability has the name of the permission that gives it for the whole site.
"""

from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Q, QuerySet

from chat.interview.models import Journey, Member, Role

_VIEWER = frozenset({"view_journey", "view_interview", "view_conversation"})
_EDITOR = _VIEWER | {
    *("change_journey", "add_interview", "change_interview"),
    *("view_personallink", "add_personallink", "delete_personallink", "view_delivery", "change_delivery"),
}
_OWNER = _EDITOR | {
    *("delete_journey", "delete_interview", "change_member"),
    *("view_webhook", "add_webhook", "change_webhook", "delete_webhook"),
}
_ABILITIES: dict[str, frozenset[str]] = {Role.VIEWER: _VIEWER, Role.EDITOR: _EDITOR, Role.OWNER: _OWNER}


def abilities_of(user: Any, journey_id: int | None) -> frozenset[str]:
    """Returns what the user may do with the journey. With nothing, they must not learn that it exists."""
    if not user.is_active:
        return frozenset()
    role = Member.objects.filter(journey=journey_id, user=user).values_list("role", flat=True).first()
    return site_abilities(user) | _ABILITIES.get(role or "", frozenset())


def site_abilities(user: Any) -> frozenset[str]:
    if not (user.is_active and user.is_staff):
        return frozenset()
    found = {name for name in _OWNER - {"view_conversation"} if user.has_perm(f"interview.{name}")}
    if found and user.has_perm("chat.view_conversation"):
        found.add("view_conversation")
    if "change_journey" in found:
        found.add("view_journey")  # As in Django's admin.
    return frozenset(found)


def journeys_for(user: Any, ability: str = "") -> QuerySet[Journey]:
    """Returns the journeys in which the user has that ability, or with none named, any."""
    if not user.is_active:
        return Journey.objects.none()
    if (everywhere := site_abilities(user)) and (not ability or ability in everywhere):
        return Journey.objects.all()
    roles = [role for role, abilities in _ABILITIES.items() if not ability or ability in abilities]
    return Journey.objects.filter(members__user=user, members__role__in=roles)


def may_create(user: Any) -> bool:
    is_allowed = user.is_active and user.is_staff and user.has_perm("interview.add_journey")
    return bool(is_allowed or _owns_any(user))


def make_owner(user: Any, journey: Journey) -> None:
    """Makes its creator the owner, unless they only have the permission to add, which shows no answers."""
    if user.is_superuser or _owns_any(user):
        journey.members.create(user=user, role=Role.OWNER)


def readers_of(journey: Journey) -> list[Any]:
    """Returns the users who can read its interviews, and so can be assigned one."""
    permission = {"codename": "view_interview", "content_type__app_label": "interview"}
    is_permitted = Q(is_superuser=True)
    for path in ("user_permissions", "groups__permissions"):
        is_permitted |= Q(**{f"{path}__{name}": value for name, value in permission.items()})
    users = get_user_model()._default_manager
    staff = users.filter(is_permitted, is_staff=True).values("pk")
    found = users.filter(Q(pk__in=journey.members.values("user")) | Q(pk__in=staff))
    return sorted((user for user in found if user.is_active), key=lambda user: name_of(user).casefold())


def name_of(user: Any) -> str:
    full_name = user.get_full_name() if hasattr(user, "get_full_name") else ""
    return str(full_name or user.get_username())


def _owns_any(user: Any) -> bool:
    return bool(user.is_active and Member.objects.filter(user=user, role=Role.OWNER).exists())
