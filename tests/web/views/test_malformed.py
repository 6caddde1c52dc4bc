"""Whatever a request holds, the answer is never a server error. The test client raises if it would be."""

import uuid
from urllib.parse import quote

import pytest

from tests.web.views.people import Person, database_state, signed_in
from tests.web.views.routes import ROUTES

pytestmark = pytest.mark.usefixtures("transactional_db", "no_waiting")

FORM = "application/x-www-form-urlencoded"
# Percent-encoded: nothing, NUL, invalid UTF-8, half a surrogate pair, a header break, and awkward numbers.
VALUES = ["", "a%00b", "%FF%FE", "%ED%A0%80", "%0D%0AX:1", "-1", "%C2%B2", "9" * 30, "9" * 17, "9" * 5000]
OTHER_FIELDS = ["next", "page", "other", "skip", "instead", "was"]
REQUESTS = [route for route in ROUTES if route.method != "SOCKET" and route.allowed and not route.status]


def send(person, method, path, encoded):
    if method == "GET":
        return person.request("GET", f"{path}?{encoded}")
    return person.request("POST", path, encoded, content_type=FORM)


@pytest.mark.parametrize("route", [route for route in REQUESTS if "first_admin" not in route.path], ids=str)
def test_hostile_values_in_fields_and_in_the_path_are_no_server_error(route, world):
    path, fields = route.fill(world)
    is_for_staff = path.startswith(("/admin/", "/manage/"))
    person = signed_in(is_staff=True, is_superuser=True) if is_for_staff else world.owner
    parts, names = path.split("/"), route.path.split("/")
    for value in VALUES[1::3] if is_for_staff else VALUES:  # Their pages are slow to render.
        for index in [index for index, name in enumerate(names) if "{" in name]:
            broken = "/".join([*parts[:index], value, *parts[index + 1 :]])
            assert person.request(route.method, broken, fields).status_code < 500
        for spoiled in [*([name] for name in fields if "_FORMS" not in name), OTHER_FIELDS]:
            values = {name: quote(text) for name, text in fields.items()} | dict.fromkeys(spoiled, value)
            encoded = "&".join(f"{name}={text}" for name, text in values.items())
            assert send(person, route.method, path, encoded).status_code < 500


@pytest.mark.parametrize("conversation_id", ["1", "not-a-uuid", "0" * 32, "%00", str(uuid.UUID(int=0))])
def test_a_bad_conversation_id_is_not_found(conversation_id):
    assert Person().get(f"/c/{conversation_id}/").status_code == 404


@pytest.mark.parametrize("name", ["sessionid", "journey_guest", "messages"])
def test_a_cookie_that_spells_a_nul_is_ignored(name, world):
    response = Person().request("GET", f"/c/{world.chat.id}/", HTTP_COOKIE=f'{name}="abcdefgh\\000"')
    assert response.status_code == 404


@pytest.mark.parametrize("charset", ["hex", "utf-7", "unicode_escape"])
def test_a_form_in_another_encoding_is_refused_by_name(charset, world):
    body = b'--b\r\nContent-Disposition: form-data; name="text"\r\n\r\n+2AA-\\ud800\r\n--b--\r\n'
    path, content_type = (
        f"/c/{world.chat.id}/messages/",
        f"multipart/form-data; boundary=b; charset={charset}",
    )
    response = world.owner.client.generic("POST", path, body, content_type)
    assert response.status_code == 400
    assert "UTF-8" in response.text


@pytest.mark.parametrize(
    ("content_type", "body", "status"),
    [
        ("multipart/form-data", "text=Hello", 400),
        ("multipart/form-data; boundary=b", "--b\r\nbroken", 422),
        ("application/json", "[" * 100_000, 422),
        (FORM, "a=1&" * 15_001, 413),
    ],
    ids=["no boundary", "broken parts", "deep JSON", "too many fields"],
)
def test_a_body_that_is_no_form_of_ours_is_refused(content_type, body, status, world):
    path, before = f"/c/{world.chat.id}/messages/", database_state()
    assert world.owner.request("POST", path, body, content_type=content_type).status_code == status
    assert database_state() == before


def test_a_message_with_a_nul_and_invalid_utf8_is_cleaned_and_kept(world):
    talk = world.new_chat()
    send(world.owner, "POST", f"/c/{talk.id}/messages/", "text=be%00fore+%FF+after")
    assert talk.conversation.inputs.get().text.replace("\ufffd", "") == "before  after"


def test_a_nul_in_an_admin_filter_is_no_server_error(world):
    admin = signed_in(is_staff=True, is_superuser=True)
    assert admin.request("GET", "/admin/chat/conversation/?title__icontains=%00").status_code == 200
