from django.urls import include, path

from chat.web.views import chats, downloads, files, health, intents, pages, traces

app_name = "chat"

conversation_patterns = [
    path("", pages.conversation, name="conversation"),
    path("messages/", intents.send, name="send"),
    path("calls/<slug:call_id>/", intents.answer, name="answer"),
    path("files/<uuid:file_id>/", files.download, name="file"),
    path("calls/<slug:call_id>/decision/", intents.decide, name="decide"),
    path("chat.md", downloads.chat, {"suffix": "md"}, name="markdown"),
    path("chat.json", downloads.chat, {"suffix": "json"}, name="json"),
    path("trace/", traces.recent, name="trace"),
    path("trace.json", traces.export, name="trace_json"),
    path("stop/", intents.stop, name="stop"),
    path("retry/", intents.retry, name="retry"),
    path("messages/<int:message_id>/regenerate/", intents.regenerate, name="regenerate"),
    path("messages/<int:message_id>/edit/", intents.edit, name="edit"),
    path("messages/<int:message_id>/show/", intents.switch, name="switch"),
    path("manage/", chats.manage, name="manage"),
]

urlpatterns = [
    path("", pages.home, name="home"),
    path("healthz", health.health, name="health"),
    path("api/", include("chat.web.api.urls")),
    path("chats/", chats.index, name="chats"),
    path("new/<slug:agent_name>/", pages.start, name="start"),
    path("c/<uuid:conversation_id>/", include(conversation_patterns)),
]
