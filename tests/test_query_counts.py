"""The queries on the paths that every message takes, in all threads. Raise a number only for a reason."""

from contextlib import contextmanager

import pytest
from django.db.backends.utils import CursorWrapper

from chat.engine.core.parts import Text
from chat.engine.transcript import history, reading
from chat.engine.transcript.locking import locked
from chat.testing import Turn
from chat.web.live.access import Access
from chat.web.live.feed import Feed
from tests.support.talk import Talk, Worker
from tests.web.views.people import signed_in

COLOURS = [{"key": key, "question": "Which?", "type": "choice", "options": ["Red", "Blue"]} for key in "abc"]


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

    with queries(14):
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

    with queries(9):
        assert owner.get(f"/c/{talk.id}/").status_code == 200


def test_bringing_an_open_page_up_to_date(chat, claude, queries):
    owner, talk = chat
    feed = Feed(Access(owner.cookies, talk.id), talk.conversation.revision)
    claude.add("Certainly.")
    talk.say("More")

    with queries(6):
        assert "Certainly." in feed._catch_up()[0]


def test_a_tap_and_the_next_card_in_guided_mode(start_journey, queries):
    talk = start_journey(*COLOURS)
    talk.tap("Red")
    [card] = talk.cards

    with queries(53):
        talk.answer("Blue", card=card)
        talk.start_worker().finish()
    assert talk.cards[0].input["fieldName"] == "c"
