"""The views for signing in and out, with a limit on password guesses."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from chat.engine.access import rate_limits
from chat.interview.access.roles import journeys_for
from chat.web.live.consumer import recheck_session

WINDOW = timedelta(minutes=15)
TRIES_PER_ACCOUNT = 10  # From one network, so that a stranger cannot lock the owner out.
TRIES_PER_NETWORK = 100


class ThrottledSignInForm(AuthenticationForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].help_text = _("If you were invited, it is your email address.")

    def clean_username(self) -> str:
        """Takes an email address in any letter case, which is what an invited colleague signs in with."""
        typed: str = self.cleaned_data["username"]
        return typed if "@" not in typed or User.objects.filter(username=typed).exists() else typed.lower()

    def clean(self) -> dict[str, Any]:
        assert self.request
        network = rate_limits.network_of(self.request.META.get("REMOTE_ADDR", ""))
        account = f"sign-in {network} {self.cleaned_data.get('username', '').casefold()}"
        # Counted before the password is checked, so that parallel guesses cannot slip under the limit.
        if (
            rate_limits.tally(account, WINDOW) > TRIES_PER_ACCOUNT
            or rate_limits.tally(f"sign-ins {network}", WINDOW) > TRIES_PER_NETWORK
        ):
            raise ValidationError(_("Too many attempts. Please try again in 15 minutes."), code="throttled")
        cleaned = super().clean()
        if self.get_user():
            rate_limits.reset(account)
            rate_limits.tally(f"sign-ins {network}", WINDOW, by=-1)
        return cleaned


class SignIn(LoginView):
    template_name = "journey/login.html"
    authentication_form = ThrottledSignInForm
    http_method_names = ["get", "head", "post"]  # Django would count a PUT as an attempt.

    def get_default_redirect_url(self) -> str:
        user = self.request.user
        is_a_colleague = not user.is_staff and journeys_for(user).exists()
        return reverse("interview:manage:home") if is_a_colleague else super().get_default_redirect_url()

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "throttled"):
            response.status_code = 429
        return response


class SignOut(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        session_key = request.session.session_key
        response = super().post(request, *args, **kwargs)
        if session_key:
            recheck_session(session_key)
        return response
