"""Changing a password, and resetting one by mail."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse, reverse_lazy
from django.utils.decorators import method_decorator
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods

from chat.agents import in_database
from chat.background import can_send_mail, send_email, task
from chat.engine.access import rate_limits
from chat.views import absolute

RESETS_PER_ADDRESS = 3  # In an hour, as is the next.
RESETS_PER_NETWORK = 20
_is_a_form = method_decorator(require_http_methods(["GET", "HEAD", "POST"]), name="dispatch")


@_is_a_form
class ChangePassword(views.PasswordChangeView):
    template_name = "journey/form.html"
    extra_context = {"heading": gettext_lazy("Change your password"), "button": gettext_lazy("Change it")}
    success_url = reverse_lazy("account")

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, _("Your password is changed. Your other browsers are signed out."))
        return super().form_valid(form)


@_is_a_form
class AskForReset(views.PasswordResetView):
    template_name = "journey/reset.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_mail=can_send_mail(), **context)

    def form_valid(self, form: PasswordResetForm) -> HttpResponse:
        """Queues the mail, so that neither the page nor its speed tells who has an account."""
        address, hour = form.cleaned_data["email"], timedelta(hours=1)
        network = rate_limits.network_of(self.request.META.get("REMOTE_ADDR", ""))
        if (
            rate_limits.tally(f"resets {network}", hour) > RESETS_PER_NETWORK
            or rate_limits.tally(f"reset {address.casefold()}", hour) > RESETS_PER_ADDRESS
        ):
            form.add_error(None, _("That is too many requests. Please try again in an hour."))
            return self.render_to_response(self.get_context_data(form=form), status=429)
        send_reset.defer(address=address, site=absolute(self.request, "/").removesuffix("/"))
        return redirect(f"{self.request.path}?sent")


@_is_a_form
class ResetPassword(views.PasswordResetConfirmView):
    template_name = "journey/new_password.html"
    post_reset_login = True
    success_url = reverse_lazy("interview:manage:home")


@task("journey.send_password_reset")
async def send_reset(address: str, site: str) -> None:
    for email in await in_database(_emails_for, address, site):
        await send_email(*email)


def _emails_for(address: str, site: str) -> list[tuple[str, str, str]]:
    emails = []
    for user in PasswordResetForm().get_users(address):
        names = [urlsafe_base64_encode(force_bytes(user.pk)), default_token_generator.make_token(user)]
        body = _("To choose a new password for %(name)s, open this link within a day:") % {"name": user}
        lines = [
            body,
            site + reverse("password_reset_confirm", args=names),
            _("If you did not ask, do nothing."),
        ]
        emails.append((str(getattr(user, "email", address)), _("Reset your password"), "\n\n".join(lines)))
    return emails
