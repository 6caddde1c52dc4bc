from django.urls import include, path

from chat.interview import views

app_name = "interview"

conversation_patterns = [
    path("confirm/", views.confirm, name="confirm"),
    path("answers/<slug:key>/", views.edit, name="edit"),
    path("answers/<slug:key>/skip/", views.skip, name="skip"),
]

urlpatterns = [
    path("j/<slug:slug>/", views.start, name="start"),
    path("c/<uuid:conversation_id>/", include(conversation_patterns)),
]
