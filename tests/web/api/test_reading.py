import uuid

import pytest

from chat.testing import HttpError
from tests.interview.questions import NAME
from tests.support.talk import publish_journey
from tests.web.api.conftest import said
from tests.web.api.test_chat import CARD
from tests.web.views.people import signed_in


def pages(api, path):
    while path:
        page = api.http.get(path).json()
        yield page["results"]
        path = page["next"]


def test_messages_come_in_pages_with_the_ids_that_the_client_knows(api, claude):
    claude.add("One.", "Two.", CARD)
    streams = [api.chat(said(f"Text {n}", id=f"m{n}")) for n in range(3)]

    first, second = pages(api, "/api/chat/chat-1/messages?limit=2")

    ids = [id for n, stream in enumerate(streams) for id in (f"m{n}", stream.chunks[0]["messageId"])]
    assert ([message["id"] for message in first + second], len(first)) == (ids, 4)
    assert first[1]["parts"] == [{"type": "step-start"}, {"type": "text", "text": "One.", "state": "done"}]
    assert second[1]["parts"][1]["state"] == "input-available"


def test_a_conversation_from_the_page_is_read_by_its_owner_and_by_staff(api, api_as, claude, start_chat):
    claude.add(CARD, HttpError(401), "Fine.")
    talk, statuses = start_chat(), []
    for act in [lambda: talk.send("Hi"), talk.run, lambda: talk.tap("Tea"), lambda: talk.say("Again")]:
        act()
        statuses.append(api.get(f"/api/conversations/{talk.id}").json()["status"])

    staff = api_as(signed_in("view_conversation", is_staff=True))

    assert statuses == ["working", "waiting", "failed", "idle"]
    [messages] = pages(staff, f"/api/conversations/{talk.id}/messages")
    assert [message["role"] for message in messages] == ["user", "assistant"] * 2


def test_journeys_and_interviews_come_in_pages(api_as, start_journey):
    talks = [start_journey(NAME) for _ in range(3)]
    talks[1].say("Acme")
    publish_journey(NAME, slug="second")
    api = api_as(signed_in("view_journey", "view_interview", is_staff=True))

    journeys = list(pages(api, "/api/journeys?limit=1"))
    interviews = list(pages(api, "/api/journeys/test/interviews?limit=2"))

    assert [[journey["slug"] for journey in page] for page in journeys] == [["test"], ["second"]]
    assert [interview["id"] for page in interviews for interview in page] == [str(talk.id) for talk in talks]
    [[review]] = pages(api, "/api/journeys/test/interviews?status=review")
    assert review["answers"][NAME["key"]]["value"] == "Acme"


@pytest.mark.parametrize("path", ["/api/journeys", "/api/journeys/test/interviews"])
def test_those_need_staff_with_the_permission_and_a_sound_query(api_as, path):
    publish_journey(NAME)
    permissions = ["view_journey", "view_interview"]
    outsiders = [api_as(signed_in(is_staff=True)), api_as(signed_in(*permissions))]
    api = api_as(signed_in(*permissions, is_staff=True))

    assert [outsider.get(path).status_code for outsider in outsiders] == [403, 403]
    for query in [
        {"limit": 0},
        {"limit": 201},
        {"limit": "x"},
        {"after": "x"},
        {"after": f"0001-01-01T00:00:00+23:00_{uuid.uuid4()}"},
        {"after": "9" * 30},
        {"after": "²"},
    ]:
        assert api.get(path, **query).status_code == 400, query
