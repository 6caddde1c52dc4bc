from django.urls import include, path

from chat.web.views import chats, downloads, entering, files, health, intents, pages, staff, traces

app_name = "chat"

conversation_patterns = [
    path("", pages.conversation, name="conversation"),
    path("messages/", intents.send, name="send"),
    path("calls/<slug:call_id>/", intents.answer, name="answer"),
    path("files/<uuid:file_id>/", files.download, name="file"),
    path("calls/<slug:call_id>/decision/", intents.decide, name="decide"),
    path("calls/<slug:call_id>/questions/<int:number>/", intents.answer_question, name="answer_question"),
    path("take/", staff.take, name="take"),
    path("staff-messages/", staff.reply, name="staff_reply"),
    path("hand-back/", staff.hand_back, name="hand_back"),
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
    path("staff/", staff.index, name="staff"),
    path("open/<str:token>/", entering.link, name="link"),
    path("frame/<str:token>/", entering.frame, name="frame"),
    path("new/<slug:agent_name>/", pages.start, name="start"),
    path("c/<uuid:conversation_id>/", include(conversation_patterns)),
]
