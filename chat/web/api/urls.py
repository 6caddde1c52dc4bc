from django.urls import path

from chat.web.api import completions, views

urlpatterns = [
    path("chat", views.chat),
    path("chat/<str:chat_id>", views.status),
    path("chat/<str:chat_id>/messages", views.messages),
    path("chat/<str:chat_id>/stream", views.resume),
    path("chat/<str:chat_id>/stop", views.stop),
    path("conversations/<uuid:conversation_id>", views.status),
    path("conversations/<uuid:conversation_id>/messages", views.messages),
    path("completion", completions.completion),
    path("object/<str:name>", completions.typed_object),
]
