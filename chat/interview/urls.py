from django.urls import include, path

from chat.interview import views
from chat.interview.devices import views as devices
from chat.interview.reports import views as reports

app_name = "interview"

conversation_patterns = [
    path("confirm/", views.confirm, name="confirm"),
    path("answers/<slug:key>/", views.edit, name="edit"),
    path("answers/<slug:key>/skip/", views.skip, name="skip"),
    path("report/", reports.printable, name="printable"),
    path("report.md", reports.download, name="download"),
    path("report/build/", reports.build, name="build_report"),
    path("links/", devices.links, name="links"),
    path("forget/", devices.forget, name="forget"),
]

urlpatterns = [
    path("j/<slug:slug>/", views.start, name="start"),
    path("continue/<slug:secret>/", devices.redeem, name="redeem"),
    path("c/<uuid:conversation_id>/", include(conversation_patterns)),
]
