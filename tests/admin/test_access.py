import uuid

import pytest
from django.contrib.auth.models import User
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.interview.models import Answer, Interview
from chat.interview.question_types.base.question import FormData
from chat.interview.respondent.commands import correct_answer
from chat.models import Conversation, Input, Message, Run, ToolCall
from journey.accounts.sign_in import TRIES_PER_ACCOUNT
from tests.admin.records import LIST, Record, card, staff

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("permissions", "status"), [((), 403), (("change", "add", "delete"), 403), (("view",), 200)]
)
def test_reading_takes_the_view_permission(client, permissions, status):
    record = Record.chat()
    client.force_login(staff(*permissions))
    assert [client.get(url).status_code for url in (LIST, record.url)] == [status] * 2


def test_an_owner_who_is_not_staff_is_asked_to_sign_in(client):
    record = Record.chat()
    client.force_login(record.visitor.user)
    assert client.get(record.url).url.startswith("/admin/login/")


def test_not_even_a_superuser_can_add_or_change(admin_client):
    record = Record.chat().send("Hello")
    assert admin_client.get(f"{LIST}add/").status_code == 403
    assert admin_client.post(record.url, {"title": "Changed"}).status_code == 403
    assert record.row.title == "Hello"


@pytest.mark.parametrize("missing", [uuid.UUID(int=0), "nonsense"])
def test_a_conversation_that_does_not_exist_is_named_as_such(reader, missing):
    assert "doesn’t exist" in reader.get(f"{LIST}{missing}/change/", follow=True).text


def test_a_reader_cannot_delete(reader):
    record = Record.chat()
    assert record.delete_url not in reader.get(record.url).text
    assert reader.post(record.delete_url, {"post": "yes"}).status_code == 403
    reader.post(LIST, {"action": "delete_selected", "_selected_action": record.id, "post": "yes"})
    assert Conversation.objects.count() == 1


def test_deleting_an_interview_removes_all_of_it_and_its_job(client):
    record = Record.interview().send("Acme").reply(card())
    ProcrastinateJob.objects.all()._raw_delete("default")  # As the worker does when a job ends.
    correct_answer(record.visitor, record.id, key="companyName", posted=FormData({"text": ["Acme"]}))
    record.send("More")
    parts = (Conversation, Message, ToolCall, Input, Run, Interview, Answer, ProcrastinateJob)
    assert all(model.objects.exists() for model in parts)
    client.force_login(staff("view", "delete"))

    assert record.delete_url in client.get(record.url).text
    assert client.get(record.delete_url).context["deleted_objects"] == [record.row.title]
    client.post(record.delete_url, {"post": "yes"})

    assert [model for model in parts if model.objects.exists()] == []


def test_deleting_several_leaves_the_others(client):
    *doomed, kept = [Record.chat().send("Hello") for _ in range(3)]
    client.force_login(staff("view", "delete"))

    client.post(
        LIST, {"action": "delete_selected", "_selected_action": [r.id for r in doomed], "post": "yes"}
    )

    assert Conversation.objects.get().pk == kept.id
    assert ProcrastinateJob.objects.get().pk == kept.row.last_run.job_id


@pytest.fixture
def sign_in(client):
    User.objects.create_user("staff", password="right", is_staff=True)
    User.objects.create_user("member", password="right")
    return lambda name, password, url="/admin/login/": client.post(
        url, {"username": name, "password": password}
    )


def test_only_staff_sign_in_to_the_admin(sign_in):
    assert "for a staff account" in sign_in("member", "right").text
    assert sign_in("staff", "right").status_code == 302


def test_the_admin_shares_the_sites_limit_on_wrong_passwords(sign_in):
    for _ in range(TRIES_PER_ACCOUNT // 2):
        sign_in("staff", "wrong")
        sign_in("staff", "wrong", "/accounts/login/")
    assert "Too many attempts" in sign_in("staff", "right").text


def test_the_index_is_branded_and_leaves_out_the_queue(admin_client):
    html = admin_client.get("/admin/").text
    assert "<title>Admin | Journey</title>" in html
    assert "procrastinate" not in html.lower()
