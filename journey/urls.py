from django.contrib import admin
from django.urls import include, path

from journey.accounts.first_admin import create_first_admin
from journey.accounts.invited import create_account
from journey.accounts.passwords import AskForReset, ChangePassword, ResetPassword
from journey.accounts.profile import edit_profile
from journey.accounts.sign_in import SignIn, SignOut

handler400 = "chat.web.views.refusals.bad_request"
handler500 = "journey.server.busy.server_error"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("accounts/login/", SignIn.as_view(), name="login"),
    path("accounts/logout/", SignOut.as_view(), name="logout"),
    path("accounts/", edit_profile, name="account"),
    path("accounts/password/", ChangePassword.as_view(), name="password_change"),
    path("accounts/reset/", AskForReset.as_view(), name="password_reset"),
    path(
        "accounts/reset/<slug:uidb64>/<slug:token>/", ResetPassword.as_view(), name="password_reset_confirm"
    ),
    path("accounts/new/<slug:secret>/", create_account, name="invited_account"),
    path("first-admin/<slug:secret>/", create_first_admin, name="first-admin"),
    path("site/", include("chat.editor.urls")),
    path("", include("chat.urls")),
    path("", include("chat.interview.urls")),
]
