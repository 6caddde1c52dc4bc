"""The queries on the paths that every message takes, in all threads. Raise a number only for a reason."""

from contextlib import contextmanager

import pytest
from django.db.backends.utils import CursorWrapper

from chat.engine.core.parts import Text
from chat.engine.transcript import history, reading
from chat.engine.transcript.locking import locked
from chat.models import Conversation
from chat.testing import Turn
from chat.web.live.access import Access
from chat.web.live.feed import Feed
from tests.support.talk import Talk, Worker, publish_journey
from tests.web.views.people import signed_in

COLOUR = {"question": "Which?", "type": "choice", "options": ["Red", "Blue"]}


@pytest.fixture
def queries(monkeypatch):
    seen, execute = [], CursorWrapper._execute
    monkeypatch.setattr(CursorWrapper, "_execute", lambda *args: seen.append(args[1]) or execute(*args))

    @contextmanager
    def expect(count):
        seen.clear()
        yield
        ran = [sql for sql in seen if 'updated_at" >' not in sql]  # The process's poll can come at any time.
        assert len(ran) == count, "\n".join(ran)

    return expect


@pytest.fixture(params=[2, 120], ids=lambda length: f"{length} messages")
def chat(request, claude, worker_loop, transactional_db):
    owner = signed_in()
    owner.post("/new/assistant/")
    talk = Talk(worker_loop, owner.visitor, owner.user.conversations.get())
    with locked(talk.id) as conversation:
        for role in ["user", "assistant"] * (request.param // 2 - 1):
            history.append(conversation, reading.head(conversation), [Text("Words")], role=role)
    claude.add("Hello.")
    talk.say("Hi")
    return owner, talk


def test_sending_a_message(chat, queries):
    owner, talk = chat

    with queries(13):
        assert owner.post(f"/c/{talk.id}/messages/", text="More", key="1", htmx=True).status_code == 204


@pytest.mark.parametrize("deltas", [1, 200])
def test_a_reply(deltas, chat, claude, queries):
    _, talk = chat
    claude.add(Turn("word " * deltas))
    talk.send("More")
    run = talk.conversation.last_run

    with queries(23):
        Worker(talk.loop, run).finish()


def test_loading_the_page(chat, queries):
    owner, talk = chat

    with queries(8):
        assert owner.get(f"/c/{talk.id}/").status_code == 200


def test_bringing_an_open_page_up_to_date(chat, claude, queries):
    owner, talk = chat
    feed = Feed(Access(owner.cookies, talk.id), talk.conversation.revision)
    claude.add("Certainly.")
    talk.say("More")

    with queries(4):
        assert "Certainly." in feed._catch_up()[0]


@pytest.mark.parametrize("length", [3, 300])
def test_a_tap_until_the_next_card_is_on_the_page_in_guided_mode(
    length, client, worker_loop, transactional_db, queries
):
    publish_journey(*({**COLOUR, "key": f"q{n}"} for n in range(length)))
    path = client.post("/j/test/")["Location"]
    conversation = Conversation.objects.get()

    def tap(card):
        response = client.post(
            f"{path}calls/{card.call_id}/", {"selected": "Red"}, headers={"HX-Request": "true"}
        )
        assert response.status_code == 204

    tap(conversation.calls.last())
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    feed = Feed(Access(cookies, conversation.pk), Conversation.objects.get().revision)
    card = conversation.calls.last()

    with queries(19):
        tap(card)
        assert 'data-asks="q2"' in feed._catch_up()[0]
