"""A user's own name and email address."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods


class ProfileForm(forms.Form):
    name = forms.CharField(label=_("Your name"), max_length=150, required=False)
    email = forms.EmailField(
        label=_("Email address"), max_length=254, required=False, help_text=_("For resetting your password.")
    )
    password = forms.CharField(
        label=_("Your password, to change the address"),
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any, user: Any) -> None:
        super().__init__(data, initial={"name": user.get_full_name(), "email": user.email})
        self.user = user

    def clean_email(self) -> str:
        address: str = self.cleaned_data["email"]
        others = User.objects.exclude(pk=self.user.pk).filter(
            Q(email__iexact=address) | Q(username__iexact=address)
        )
        if address and "email" in self.changed_data and others.exists():
            raise forms.ValidationError(_("Another account has that address."))
        return address

    def clean_password(self) -> None:
        if "email" in self.changed_data and not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def edit_profile(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    form = ProfileForm(request.POST if request.method == "POST" else None, user)
    if not form.is_valid():
        return render(request, "journey/account.html", {"form": form})
    if "name" in form.changed_data:
        user.first_name, user.last_name = form.cleaned_data["name"], ""
    user.email = form.cleaned_data["email"]
    user.save(update_fields=["first_name", "last_name", "email"])
    messages.success(request, _("Saved."))
    return redirect("account")
