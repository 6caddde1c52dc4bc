"""Makes an account for a colleague who was invited to a journey."""

from typing import Any

from django import forms
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from chat.interview.workspace.people import invitations
from chat.views import shows_refusals


class AccountForm(SetPasswordForm):  # type: ignore[type-arg]
    name = forms.CharField(
        label=_("Your name"), max_length=150, widget=forms.TextInput({"autocomplete": "name"})
    )
    field_order = ["name"]

    def clean(self) -> Any:
        address = self.user.email
        if User.objects.filter(Q(username__iexact=address) | Q(email__iexact=address)).exists():
            raise forms.ValidationError(_("There is an account for this address already. Please sign in."))
        return super().clean()


@sensitive_post_parameters()
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@shows_refusals
@transaction.atomic
def create_account(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find_invitation(secret, lock=True)
    user = User(username=invitation.email.lower(), email=invitation.email)
    form = AccountForm(user, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "journey/invited.html", {"form": form, "secret": secret})
    user.first_name = form.cleaned_data["name"]
    login(request, form.save())
    return redirect("interview:manage:journey", invitations.accept(user, secret).slug)
