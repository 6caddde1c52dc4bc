from django.contrib import admin
from django.urls import include, path

from journey.first_admin import create_first_admin

handler400 = "chat.views.refusals.bad_request"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("first-admin/<slug:secret>/", create_first_admin, name="first-admin"),
    path("site/", include("chat.editor.urls")),
    path("", include("chat.urls")),
    path("", include("chat.interview.urls")),
]
