from django.urls import include, path, re_path, register_converter
from django.urls.converters import StringConverter

from chat.interview.invitations import unsubscribing
from chat.interview.respondent import api, start_views, views
from chat.interview.respondent import report_views as reports
from chat.interview.respondent.devices import views as devices
from chat.interview.respondent.embedding import views as embedding
from chat.interview.respondent.mail import views as mail

app_name = "interview"


class AnswerPathConverter(StringConverter):
    regex = r"[-\w.\[\]]{1,500}"


register_converter(AnswerPathConverter, "answer_path")

conversation_patterns = [
    path("confirm/", views.confirm, name="confirm"),
    path("presence/", views.presence, name="presence"),
    path("language/", views.language, name="language"),
    path("answers/", views.all_answers, name="answers"),
    path("answers/<answer_path:key>/", views.edit, name="edit"),
    path("answers/<answer_path:key>/skip/", views.skip, name="skip"),
    path("answers/<answer_path:key>/undo/", views.undo, name="undo"),
    path("answers/<answer_path:key>/remove/", views.remove, name="remove"),
    path("answers/<answer_path:key>/search/", views.search, name="search"),
    path("answers/files/<uuid:file_id>/", views.file, name="file"),
    path("report/", reports.printable, name="printable"),
    path("report.md", reports.download, name="download"),
    path("report/build/", reports.build, name="build_report"),
    path("links/", devices.links, name="links"),
    path("mail/", mail.ask, name="mail"),
    path("forget/", devices.forget, name="forget"),
    path("erase/", views.erase, name="erase"),
]

urlpatterns = [
    path("j/<slug:slug>/", start_views.start, name="start"),
    path("j/<slug:slug>/for/<slug:secret>/", start_views.start, name="personal"),
    path("j/<slug:slug>/embed/", embedding.enter, name="embed"),
    path("embed.js", embedding.loader, name="loader"),
    path("logos/<slug:digest>", start_views.logo, name="logo"),
    path("images/<slug:digest>", start_views.image, name="image"),
    re_path(r"^colours/(?P<accent>[0-9a-f]{6})\.css$", start_views.colours, name="colours"),
    path("copy/<slug:token>/", mail.copy, name="copy"),
    path("stop/<slug:token>/", unsubscribing.unsubscribe, name="unsubscribe"),
    path("continue/<slug:secret>/", devices.redeem, name="redeem"),
    path("c/<uuid:conversation_id>/", include(conversation_patterns)),
    path("", include("chat.interview.workspace.urls")),
    path("api/journeys", api.journeys),
    path("api/journeys/<slug:slug>/interviews", api.interviews),
    path("api/interviews/<uuid:conversation_id>", api.interview),
    path("api/interviews/<uuid:conversation_id>/confirm", api.confirm),
    path("api/interviews/<uuid:conversation_id>/files/<uuid:file_id>", api.file, name="api_file"),
]
