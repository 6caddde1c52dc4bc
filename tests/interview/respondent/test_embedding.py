"""Who may frame what, and the frame's cookie. `tests/browser/test_embedding.py` has the whole in Chromium."""

import re

import pytest
from django.test import Client

from chat.engine.access.visitors import FRAME_COOKIE
from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.origins import MAX_EMBEDDING_SITES
from chat.interview.definitions.publishing import document_of
from chat.interview.models import Journey
from tests.support.talk import publish_journey
from tests.web.views.people import signed_in

SITE = "https://clinic.example"
NAME = {"key": "name", "question": "Your name?"}


@pytest.fixture(autouse=True)
def version(transactional_db):
    return publish_journey(NAME, embed=[SITE], hidden=["patient"], description='Tell "us"')


class Frame:
    """A browser's frame on another site, which keeps no cookie but the partitioned one."""

    def __init__(self):
        self.cookie = self.request("GET", "/j/test/embed/", cookie="")["Set-Cookie"].partition(";")[0]

    def request(self, method, path, fields=None, cookie=None, **headers):
        headers |= {"Sec-Fetch-Dest": "iframe", "Cookie": self.cookie if cookie is None else cookie}
        return getattr(Client(enforce_csrf_checks=True), method.lower())(path, fields, headers=headers)

    @property
    def token(self):
        return re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.request("GET", "/j/test/").text)[1]

    def start(self, query=""):
        return self.request("POST", f"/j/test/{query}", {"csrfmiddlewaretoken": self.token})["Location"]


def ancestors(response):
    return re.search("frame-ancestors ([^;]*)", response["Content-Security-Policy"])[1]


def test_the_loader_is_under_3_kb():
    response = Client().get("/embed.js")
    assert response["Content-Type"].startswith("text/javascript") and 1000 < len(response.content) < 3000


def test_the_sites_that_are_listed_now_may_frame_the_start_page_and_ones_own_interview():
    frame = Frame()
    paths = ["/j/test/", (interview := frame.start()), f"{interview}answers/", f"{interview}report/"]
    for response in [frame.request("GET", path) for path in paths]:
        assert ancestors(response) == f"'self' {SITE}" and "X-Frame-Options" not in response
    assert ancestors(Frame().request("GET", interview)) == "'self'"

    publish_journey(NAME)
    for response in [frame.request("GET", path) for path in paths]:
        assert (ancestors(response), response["X-Frame-Options"]) == ("'self'", "SAMEORIGIN")


def test_the_workspace_and_the_admin_are_never_framed():
    frame, staff = Frame(), signed_in(is_staff=True, is_superuser=True)
    pk = frame.start().split("/")[2]
    cookie = f"{frame.cookie}; sessionid={staff.cookies['sessionid']}"
    paths = ["/manage/test/share/", f"/manage/test/inbox/{pk}/", f"/admin/chat/conversation/{pk}/change/"]
    for path in [*paths, "/accounts/login/", "/j/test/for/a-secret/"]:
        response = frame.request("GET", f"{path}?framed", cookie=cookie)
        assert (ancestors(response), response["X-Frame-Options"]) == ("'none'", "DENY"), path


def test_a_post_from_the_frame_needs_its_own_csrf_token_and_origin():
    frame = Frame()

    def status(token, **headers):
        return frame.request("POST", "/j/test/", {"csrfmiddlewaretoken": token}, **headers).status_code

    assert [status(""), status(Frame().token), status(frame.token, Origin=SITE)] == [403, 403, 403]
    assert status(frame.token, Origin="http://testserver") == 302


def test_the_frame_resumes_only_an_interview_with_the_same_hidden_values():
    frame = Frame()
    interview = frame.start("?patient=1")
    assert frame.request("GET", "/j/test/embed/?patient=1")["Location"] == f"{interview}?framed"
    other = frame.request("GET", "/j/test/embed/?PATIENT=2&token=x&lang=es")
    assert other["Location"] == "/j/test/?lang=es&patient=2&framed="


def test_a_malformed_cookie_is_replaced():
    response = Frame().request("GET", "/j/test/embed/", cookie=f'{FRAME_COOKIE}="a; Domain=example"')
    assert re.match(rf"{FRAME_COOKIE}=[\w-]{{43}}; Max-Age", response["Set-Cookie"])


def test_a_journey_that_needs_an_account_opens_in_a_new_tab():
    Journey.objects.update(requires_sign_in=True)
    text = Frame().request("GET", "/j/test/embed/?patient=1").text
    assert "Please sign in first." in text and 'href="/j/test/?patient=1" target="_blank"' in text


def test_origins_are_written_as_a_browser_writes_them():
    written = ["HTTPS://Clinic.Example:443/", SITE, "http://localhost:8080", "https://bücher.example"]
    document = document_of(publish_journey(NAME, embed=written))
    assert document["embed"] == [SITE, "http://localhost:8080", "https://xn--bcher-kva.example"]
    assert document["format"] == 2


def test_anything_but_a_few_origins_is_refused():
    wrong = ["*", "https://*.example", "clinic.example", f"{SITE}/page", f"{SITE}; script-src *", f"{SITE}:x"]
    wrong += ["https://a@clinic.example", "ftp://clinic.example", "https://[::1]", "https://", 5]
    too_many = [f"https://{number}.example" for number in range(MAX_EMBEDDING_SITES + 1)]
    for embed in [*([one] for one in wrong), too_many, SITE]:
        with pytest.raises(InvalidJourney, match="embed"):
            publish_journey(NAME, embed=embed)


def test_the_start_page_has_a_preview_card():
    text = Client().get("/j/test/?patient=1").text
    tags = dict(re.findall(r'property="og:(\w+)"[^>]* content="([^"]*)"', text))
    assert tags == {
        "type": "website",
        "url": "http://testserver/j/test/",
        "title": "A test",
        "description": "Tell &quot;us&quot;",
    }
