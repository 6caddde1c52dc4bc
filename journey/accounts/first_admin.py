"""Creates the first admin through a one-time link, for whoever can read the server's output."""

import secrets
from datetime import timedelta

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.engine.access.visitors import digest
from journey.models import FirstAdminLink

LIFETIME_HOURS = 24


class AdminForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta(UserCreationForm.Meta):
        fields = ("username", "email")
        help_texts = {"email": _("Optional. With it, you can reset your password by mail.")}


@transaction.atomic
def issue_link() -> str | None:
    """Creates a link that replaces any before it, and returns its path. Returns None if there is an admin."""
    FirstAdminLink.objects.all().delete()
    if _admin_exists():
        return None
    secret = secrets.token_urlsafe(24)
    expires_at = timezone.now() + timedelta(hours=LIFETIME_HOURS)
    FirstAdminLink.objects.create(secret_hash=digest(secret), expires_at=expires_at)
    return reverse("first-admin", args=[secret])


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@transaction.atomic
def create_first_admin(request: HttpRequest, secret: str) -> HttpResponse:
    # The row lock makes the second of two simultaneous submissions find the link gone.
    links = FirstAdminLink.objects.select_for_update()
    link = links.filter(secret_hash=digest(secret), expires_at__gt=timezone.now()).first()
    if link is None or _admin_exists():
        return render(request, "journey/dead_link.html", {"admin_exists": _admin_exists()}, status=404)

    admin = User(is_staff=True, is_superuser=True)
    data = request.POST if request.method == "POST" else None
    form = AdminForm(data, instance=admin)
    if not form.is_valid():
        return render(request, "journey/first_admin.html", {"form": form})
    link.delete()
    login(request, form.save())
    return redirect("interview:manage:home")


def _admin_exists() -> bool:
    return User.objects.filter(is_superuser=True).exists()
