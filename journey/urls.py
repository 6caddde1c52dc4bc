from django.contrib import admin
from django.urls import include, path

from journey.first_admin import create_first_admin

urlpatterns = [
    path("admin/", admin.site.urls),
    path("first-admin/<slug:secret>/", create_first_admin, name="first-admin"),
    path("", include("chat.urls")),
    path("", include("chat.interview.urls")),
]
