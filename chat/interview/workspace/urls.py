from django.urls import include, path

from chat.interview.workspace import (
    deliveries,
    embedding,
    exporting,
    home,
    mail_rules,
    settings,
    sharing,
    webhooks,
)
from chat.interview.workspace.asking import views as asking
from chat.interview.workspace.builder import editing, preview, publishing, routes
from chat.interview.workspace.builder.translating import views as translating
from chat.interview.workspace.creating import views as creating
from chat.interview.workspace.findings import summaries, theme_export, themes
from chat.interview.workspace.findings import views as findings
from chat.interview.workspace.inbox import filling_in, interview, listing, triage
from chat.interview.workspace.inviting import invitees, review
from chat.interview.workspace.people import views as people

app_name = "manage"

journey_patterns = [
    path("", home.journey, name="journey"),
    path("build/", editing.build, name="build"),
    path("build/outline/", editing.rearrange, name="rearrange"),
    path("build/routes/", routes.show, name="routes"),
    path("build/translations/", translating.translate, name="translations"),
    path("build/languages/", translating.change_languages, name="languages"),
    path("build/preview/", preview.whole, name="preview"),
    path("build/publish/", publishing.review, name="publish"),
    path("build/versions/", publishing.versions, name="versions"),
    path("build/versions/<int:number>/", publishing.version, name="version"),
    path("share/", sharing.share, name="share"),
    path("invite/", invitees.show, name="invitees"),
    path("invite/links.csv", invitees.download, name="links"),
    path("invite/new/", review.bring_list, name="bring_list"),
    path("invite/<int:mailing_id>/", review.review, name="review_list"),
    path("share/qr.<slug:format>", embedding.qr_code, name="qr_code"),
    path("inbox/", listing.inbox, name="inbox"),
    path("inbox/views/", listing.save_view, name="save_view"),
    path("inbox/act/", triage.act, name="act"),
    path("inbox/fill/", filling_in.start, name="start_filling"),
    path("inbox/<uuid:interview_id>/", interview.show, name="interview"),
    path("inbox/<uuid:interview_id>/step/", interview.step, name="step"),
    path("inbox/<uuid:interview_id>/fill/", filling_in.fill, name="fill"),
    path("findings/", findings.show, name="findings"),
    path("findings/summaries/", summaries.show, name="summaries"),
    path("findings/themes/<str:name>/", themes.show_all, name="themes"),
    path("findings/themes/<str:name>/themes.csv", theme_export.export, name="export_themes"),
    path("findings/themes/<str:name>/<int:theme_id>/", themes.show_one, name="theme"),
    path("ask/", asking.ask, name="ask"),
    path("answers.<slug:format>", exporting.export, name="export"),
    path("people/", people.members, name="people"),
    path("activity/", people.activity, name="activity"),
    path("settings/", settings.edit, name="settings"),
    path("settings/delete/", settings.delete, name="delete"),
    path("settings/rule/", mail_rules.edit, name="mail_rule"),
    path("settings/webhooks/", webhooks.change, name="webhooks"),
    path("deliveries/", deliveries.log, name="deliveries"),
    path("duplicate/", creating.duplicate, name="duplicate"),
    path("journey.json", creating.download, name="file"),
]

urlpatterns = [
    path("manage/", home.home, name="home"),
    path("manage/new/", creating.create, name="new"),
    path("manage/<slug:slug>/", include(journey_patterns)),
    path("join/<slug:secret>/", people.join, name="join"),
]
