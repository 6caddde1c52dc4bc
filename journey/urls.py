from django.contrib import admin
from django.urls import include, path

from journey.accounts.first_admin import create_first_admin
from journey.accounts.sign_in import SignIn, SignOut

handler400 = "chat.web.views.refusals.bad_request"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("accounts/login/", SignIn.as_view(), name="login"),
    path("accounts/logout/", SignOut.as_view(), name="logout"),
    path("first-admin/<slug:secret>/", create_first_admin, name="first-admin"),
    path("site/", include("chat.editor.urls")),
    path("", include("chat.urls")),
    path("", include("chat.interview.urls")),
]
