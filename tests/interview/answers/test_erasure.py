from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from chat.interview.answers import erasure
from chat.interview.definitions.publishing import freeze_preview, spec_of
from chat.interview.models import Interview, Journey, Version
from chat.interview.respondent import admission, commands
from chat.interview.respondent.devices.commands import create_link
from chat.models import Conversation
from chat.testing import HttpError
from tests.interview.questions import NAME
from tests.support.talk import Talk, new_guest, publish_journey
from tests.web.views.people import signed_in


def tables_holding(*words):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(
                f"SELECT 1 FROM {table} row WHERE row::text ILIKE ANY(%s)", [[f"%{w}%" for w in words]]
            )
            found |= {table} if cursor.fetchone() else set()
    return found


def test_erasing_leaves_nothing_of_the_person_in_any_table_or_in_storage(
    transactional_db, worker_loop, claude, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path
    report = {"title": "Plan", "sections": [{"title": "Idea"}]}
    version = publish_journey(NAME, {"key": "more", "question": "More?"}, files=True, report=report)
    Journey.objects.update(notify="desk@example.org")
    version.journey.webhooks.create(url="http://127.0.0.1:1/")
    secret = admission.create_link(
        version.journey, label="Marzipan", prefill={"name": "Marzipan"}, expires_at=None
    )
    visitor = new_guest()
    talk = Talk(
        worker_loop,
        visitor,
        admission.admit(visitor, version, consents=True, utm={"utm_term": "marzipan"}, secret=secret),
    )
    claude.add(HttpError(401))
    talk.say("More marzipan")
    commands.confirm(visitor, talk.id, revision=talk.conversation.interview.revision)
    create_link(visitor, talk.id)
    talk.send("A file", files=[SimpleUploadedFile("marzipan.txt", b"Marzipan")])
    held = tables_holding("marzipan", talk.id)
    assert {
        "procrastinate_jobs",
        "interview_delivery",
        "interview_report",
        "chat_attachment",
        "chat_account",
    } <= held

    erasure.erase_own(visitor, talk.id)

    assert tables_holding("marzipan", talk.id, visitor.guest) == set()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_deleting_a_chat_in_the_admin_leaves_its_title_out_of_the_log(start_chat):
    talk = start_chat()
    talk.send("I like marzipan")
    signed_in(is_staff=True, is_superuser=True).post(
        f"/admin/chat/conversation/{talk.id}/delete/", post="yes"
    )
    assert tables_holding("marzipan") == set()


def test_retention_erases_only_what_has_been_idle_for_its_own_journeys_period(start_journey):
    old, recent, kept = start_journey(NAME), start_journey(NAME), start_journey(NAME, slug="forever")
    journey = Journey.objects.get(slug="test")
    preview = commands.start_interview(
        new_guest(), version=freeze_preview(journey, spec_of(journey.published))
    )
    Journey.objects.filter(slug="test").update(retention_days=30)
    for ids, days in [([old.id, kept.id], 31), ([recent.id], 29), ([preview.pk], 8)]:
        Conversation.objects.filter(pk__in=ids).update(updated_at=timezone.now() - timedelta(days=days))
    Version.objects.update(created_at=timezone.now() - timedelta(days=40))

    assert erasure.erase_expired() == 2
    assert set(Interview.objects.values_list("pk", flat=True)) == {recent.id, kept.id}
    assert not Version.objects.filter(number=None).exists()


def test_a_respondent_erases_their_earlier_tries_too_but_nobody_elses(start_journey):
    talk, other = start_journey(NAME), start_journey(NAME)
    commands.start_interview(talk.visitor, version=Version.objects.get())
    erasure.erase_own(talk.visitor, talk.id)
    assert Interview.objects.get().pk == other.id
