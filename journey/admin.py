"""The admin site's name and sign-in form."""

import procrastinate.contrib.django.admin  # noqa: F401  Registers the model that is removed below.
from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.utils.translation import gettext_lazy as _
from procrastinate.contrib.django.models import ProcrastinateJob

from journey.accounts.sign_in import ThrottledSignInForm


class StaffSignInForm(ThrottledSignInForm, AdminAuthenticationForm):
    pass


admin.site.site_header = admin.site.site_title = "Journey"
admin.site.index_title = _("Admin")
admin.site.login_form = StaffSignInForm
# Jobs are hidden: each is deleted as it ends, and Retry or Abort there would bypass the conversation.
admin.site.unregister(ProcrastinateJob)
