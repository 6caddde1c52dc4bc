import io

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from chat.models import Conversation, Token
from tests.web.api.conftest import said
from tests.web.api.endpoints import ENDPOINTS, SAMPLES
from tests.web.views.people import database_state, signed_in

REQUESTS = [(method, path.format_map(SAMPLES)) for method, path in ENDPOINTS]


def test_without_a_good_token_every_endpoint_is_401_even_for_a_signed_in_browser(api):
    browser = signed_in(is_staff=True, is_superuser=True).client
    for method, path in REQUESTS:
        for header in ["", "Bearer", "Bearer wrong", "Basic YTpi", "Bearer \0é"]:
            response = browser.generic(method, path, headers={"Authorization": header})
            assert (response.status_code, "token" in response.json()["error"]) == (401, True), path


def test_every_endpoint_takes_one_method_and_answers_any_origin(api):
    for method, path in REQUESTS:
        wrong, preflight = api.http.generic("PUT", path), Client().options(path)
        assert (wrong.status_code, wrong["Allow"]) == (405, method)
        assert (preflight.status_code, preflight["Access-Control-Allow-Origin"]) == (204, "*")


@pytest.mark.parametrize(
    "body", ["", "{", "[" * 100_000, b"\xff", "null", "[]", '{"id": 7, "prompt": 7}'], ids=range(7)
)
def test_a_bad_body_is_400_and_names_its_fault(api, body):
    for path in ["/api/chat", "/api/completion", f"/api/interviews/{SAMPLES['conversation']}/confirm"]:
        response = api.http.generic("POST", path, body)
        assert response.status_code == 400 and response.json()["error"], path


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"id": ""}, 400, "id:"),
        ({"id": "a/b"}, 400, "id:"),
        ({"messages": []}, 400, "messages"),
        ({"messages": [{"role": "user", "content": "An older client"}]}, 400, "messages.0.parts"),
        ({"messages": [said(" ")]}, 400, "Type a message"),
        ({"messages": [said("x" * 20_001)]}, 400, "20,000"),
        ({"messages": [{"role": "user", "parts": [{"type": "file", "url": "data:,"}]}]}, 400, "Files"),
        ({"trigger": "dance"}, 400, "trigger"),
        ({"agent": "nobody"}, 404, "no agent"),
        ({"agent": "editor"}, 403, "not allowed"),
        ({"agent": "interview"}, 403, "cannot be started"),
        ({"journey": "none\0"}, 404, "no published journey"),
        ({"journey": "a", "agent": "b"}, 400, "not both"),
    ],
)
def test_a_chat_that_is_refused_is_not_started(api, body, status, words):
    response = api.post("/api/chat", {"id": "1", "messages": [said("Hi")], **body})

    assert (response.status_code, Conversation.objects.count()) == (status, 0)
    assert words in response.json()["error"]


def test_a_chat_id_means_nothing_to_another_user(api, api_as, claude):
    claude.add("Yours.", "Theirs.")
    mine, other = api.chat(said("A secret")).talk, api_as(signed_in())
    other.get("/api/journeys")  # A token's first use of the day is noted.
    before = database_state()

    for method, path in ENDPOINTS:
        if "{" in path:
            response = other.http.generic(
                method, path.format(chat="chat-1", conversation=mine.id), '{"revision": 1}'
            )
            assert response.status_code == (204 if path.endswith("stream") else 404), path
    assert database_state() == before
    assert other.chat(said("Hi")).talk.shown == ["> Hi", "Theirs."]


def test_a_token_is_printed_once_stored_hashed_and_revoked_in_the_admin(member):
    call_command("create_token", "member", stdout=(output := io.StringIO()))
    secret = output.getvalue().splitlines()[-1]
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert client.get("/api/chat/1/stream").status_code == 204
    assert secret[4:-4] not in str(list(Token.objects.values()))

    admin = signed_in("change_token", is_staff=True)
    admin.post("/admin/chat/token/", action="revoke", _selected_action=Token.objects.get().pk)

    assert client.get("/api/chat/1/stream").status_code == 401


def test_an_inactive_user_has_no_working_token_and_gets_no_new_one(api, member):
    member.is_active = False
    member.save()

    assert api.get("/api/chat/1/stream").status_code == 401
    with pytest.raises(CommandError, match="no active user 'member'"):
        call_command("create_token", "member")
