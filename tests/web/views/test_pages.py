import re

import pytest
from django.core.exceptions import PermissionDenied

from chat.engine.commands import chat_list
from chat.models import Conversation
from journey.server.middleware import POLICY
from tests.web.views.people import Person
from tests.web.views.routes import ROUTES


def titles(response):
    return [chat.title for chat in response.context["page"]]


def test_earlier_messages_load_on_demand_with_htmx_and_without(world, monkeypatch):
    monkeypatch.setattr("chat.web.live.page.PAGE_SIZE", 2)
    path = f"/c/{world.new_chat('First reply', 'Second reply', 'Third reply').id}/"

    def replies_and_link(response):
        link = re.search(r'href="[^"]*\?before=(\d+)"', response.text)
        return set(re.findall(r"(\w+) reply", response.text)), link and link[1]

    assert replies_and_link(world.owner.get(path)) == ({"Third"}, "4")
    for htmx in [True, False]:
        middle = world.owner.get(path, before=4, htmx=htmx)
        assert replies_and_link(middle) == ({"Second"}, "2")
        assert ("Back to the latest" in middle.text) == ("<html" in middle.text) == (not htmx)
        assert replies_and_link(world.owner.get(path, before=2, htmx=htmx)) == ({"First"}, None)


def test_the_list_has_the_newest_chat_first_and_keeps_the_archived_apart(world):
    for title, reply in [("Old", "Fudge"), ("Shelved", "Fudge"), ("New", "Toffee")]:
        talk = world.new_chat(reply)
        chat_list.rename(talk.visitor, talk.id, title=title)
        chat_list.set_archived(talk.visitor, talk.id, archived=title == "Shelved")
    assert titles(world.owner.get("/chats/")) == ["New", "Old"]
    assert titles(world.owner.get("/chats/", archived="")) == ["Shelved"]
    assert titles(world.owner.get("/chats/", q="fudge")) == ["Shelved", "Old"]
    assert "No chat matches that." in world.owner.get("/chats/", q="%").text


def test_a_long_list_of_chats_has_pages(world):
    setup = world.new_chat().conversation.setup
    Conversation.objects.bulk_create(Conversation(user=world.owner.user, setup=setup) for _ in range(50))
    first = world.owner.get("/chats/")
    assert 'href="?page=2"' in first.text
    assert [len(titles(first)), len(titles(world.owner.get("/chats/", page=2)))] == [50, 1]


def test_starting_a_chat_while_signed_out_does_not_lead_back_to_a_post_route(db):
    assert Person().post("/new/assistant/")["Location"] == "/accounts/login/"


def test_no_page_has_code_that_its_policy_would_block(world):
    pages = [route for route in ROUTES if route.method == "GET" and not route.path.startswith("/admin/")]
    for route in pages:
        html = world.owner.request("GET", *route.fill(world)).content.decode(errors="replace")
        assert not re.findall(r"<script(?![^>]* src=)|<style| style=| on\w+=| hx-on| src=\"(?:\w+:)?//", html)


@pytest.mark.parametrize(
    ("error", "status", "heading"), [(PermissionDenied, 403, "Not allowed"), (KeyError, 500, "went wrong")]
)
def test_an_error_has_a_page_of_its_own_with_no_detail(error, status, heading, client, monkeypatch):
    def fail():
        raise error("the detail")

    monkeypatch.setattr("chat.web.views.pages.agents", fail)
    client.raise_request_exception = False
    response = client.get("/")  # With no database, which may be the very fault.
    assert (response.status_code, response["Content-Security-Policy"]) == (status, POLICY)
    assert heading in response.text
    assert "the detail" not in response.text


def test_an_unknown_address_has_a_page_of_its_own(client):
    response = client.get("/no-such-page/")
    assert response.status_code == 404
    assert "There is nothing at this address" in response.text
