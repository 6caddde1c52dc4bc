from contextlib import ExitStack

import pytest
from django.contrib.sessions.models import Session
from django.db import OperationalError

from chat.engine.commands import chat_list
from chat.testing import Hold, Thinking, Turn
from chat.web.live import consumer, feed
from chat.web.live.consumer import GONE, MAX_SOCKETS, TOO_MANY, TRY_AGAIN
from tests.web.views.people import Person, database_state, guest, signed_in
from tests.web.views.world import SECRET, World


@pytest.fixture
def chat_of(worker_loop, claude, transactional_db):
    return lambda owner: World(worker_loop, claude, owner).chat


def connect(person, talk, query="", **headers):
    return person.socket(talk.loop, f"/ws/c/{talk.id}/{query}", **headers)


def watch(person, talk):
    socket = connect(person, talk)
    socket.read_until(SECRET)
    return socket


def test_only_this_site_and_trusted_ones_may_open_a_socket(chat_of, settings):
    settings.CSRF_TRUSTED_ORIGINS = ["https://front.example"]
    owner = guest()
    talk = chat_of(owner)

    def accepts(origin):
        with connect(owner, talk, "?after=0", origin=origin) as socket:
            return socket.is_accepted

    # Only a browser sends cookies unasked, and a browser always sends an origin.
    ours = ["http://testserver", "https://testserver", "https://front.example", None]
    others = ["https://other.example", "http://testserver:81", "http://testserver.other.example", "null"]
    assert list(filter(accepts, [*ours, *others, "http://front.example", "ftp://testserver"])) == ours
    settings.SESSION_COOKIE_SECURE = True
    assert list(filter(accepts, ours)) == ours[1:]


def test_a_stranger_is_refused_and_a_page_is_told_not_to_try_again(chat_of):
    talk = chat_of(guest())
    with connect(Person(), talk, cookie='sessionid="abcdefgh\\000"') as socket:
        assert not socket.is_accepted
    with connect(Person(), talk, "?after=0") as socket:
        assert (socket.read_to_end(), socket.text) == (GONE, "")


@pytest.mark.parametrize("sees_thinking", [False, True], ids=["a guest", "its signed-in owner"])
def test_a_guest_never_gets_thinking_on_the_socket_or_the_page(sees_thinking, chat_of, claude):
    # A guest's own conversation asks the model for no thinking, so this one is a user's, shared with them.
    member, other_device, hold = signed_in(), guest(), Hold()
    talk, owner = chat_of(member), member if sees_thinking else other_device
    talk.conversation.claims.create(guest=other_device.visitor.guest)
    claude.add(Turn(Thinking("Pondering"), "Halfway", hold, " there"))
    with watch(owner, talk) as socket:
        talk.send("Go on")
        worker = talk.start_worker()
        socket.read_until("Halfway")
        while_streaming = socket.text
        hold.release()
        worker.finish()
        socket.read_until('data-copy="Halfway there"')
    with watch(owner, talk) as later:
        later.read_until("Halfway there")
    pages = [owner.get(f"/c/{talk.id}/"), owner.get(f"/c/{talk.id}/", before=9, htmx=True)]
    for text in [while_streaming, socket.text, later.text, *(page.text for page in pages)]:
        assert ("Pondering" in text) == sees_thinking
    assert "Pondering" in str(talk.conversation.messages.latest("pk").content)


def test_a_socket_ends_when_its_conversation_is_deleted(chat_of):
    owner = signed_in()
    talk = chat_of(owner)
    with watch(owner, talk) as socket:
        chat_list.delete(owner.visitor, talk.id)
        assert socket.read_to_end() == GONE


def test_signing_out_ends_that_browsers_socket_and_no_other(chat_of):
    laptop = signed_in()
    talk = chat_of(laptop)
    with watch(laptop, talk) as ended, watch(Person(laptop.user), talk) as on_the_phone:
        laptop.post("/accounts/logout/")
        assert ended.read_to_end() == GONE
        talk.send("Still here")
        on_the_phone.read_until("Still here")


def change_password(user):
    user.set_unusable_password()
    user.save()


def deactivate(user):
    user.is_active = False
    user.save()


@pytest.mark.parametrize(
    "revoke",
    [
        change_password,
        deactivate,
        lambda user: user.user_permissions.clear(),
        lambda _: Session.objects.all().delete(),
    ],
    ids=["new password", "deactivated", "permission removed", "session ended elsewhere"],
)
def test_nothing_new_reaches_a_reader_who_has_lost_the_right(revoke, chat_of):
    talk, reader = chat_of(guest()), signed_in("view_conversation", is_staff=True)
    with watch(reader, talk) as socket:
        revoke(reader.user)
        talk.send("Afterwards")
        assert socket.read_to_end() == GONE
    assert "Afterwards" not in socket.text


def test_nothing_new_reaches_a_guest_whose_claim_is_removed(chat_of):
    owner = guest()
    talk = chat_of(owner)
    with watch(owner, talk) as socket:
        talk.visitor = guest().visitor
        talk.conversation.claims.update(guest=talk.visitor.guest)
        talk.send("Afterwards")
        assert socket.read_to_end() == GONE
    assert "Afterwards" not in socket.text


def test_a_claim_removed_in_the_middle_of_a_reply_ends_the_stream(chat_of, claude, monkeypatch):
    monkeypatch.setattr(feed, "CHECK_SECONDS", 0)
    owner, middle, end = guest(), Hold(), Hold()
    talk = chat_of(owner)
    claude.add(Turn("Before", middle, " afterwards", end))
    with watch(owner, talk) as socket:
        talk.send("Go on")
        worker = talk.start_worker()
        socket.read_until("Before")
        talk.conversation.claims.all().delete()
        middle.release()
        assert socket.read_to_end() == GONE
    end.release()
    worker.finish()
    assert "afterwards" not in socket.text


@pytest.mark.parametrize(
    "revoke",
    [change_password, deactivate, lambda _: Session.objects.update(expire_date="2020-01-01T00:00Z")],
    ids=["new password", "deactivated", "session expired"],
)
def test_nothing_new_reaches_an_owner_who_is_no_longer_signed_in(revoke, chat_of):
    owner = signed_in()
    talk = chat_of(owner)

    with watch(owner, talk) as socket:
        revoke(talk.conversation.user)
        chat_list.rename(talk.visitor, talk.id, title="Afterwards")

        assert socket.read_to_end() == GONE
    assert "Afterwards" not in socket.text


def test_one_socket_too_many_is_told_why_and_finds_room_when_another_closes(chat_of):
    owner = guest()
    talk, other_talk = chat_of(owner), chat_of(owner)
    with ExitStack() as sockets:
        for _ in range(MAX_SOCKETS - 1):
            sockets.enter_context(watch(owner, talk))
        with watch(owner, talk), connect(owner, talk) as extra, watch(owner, other_talk):
            assert (extra.read_to_end(), extra.text) == (TOO_MANY, "")
        sockets.enter_context(watch(owner, talk))


@pytest.mark.parametrize(
    "after", ["", "-1", "x", "%00", "%FF", "%C2%B2", "9" * 5000], ids=lambda text: text[:9]
)
def test_a_revision_that_makes_no_sense_gets_the_whole_conversation(after, chat_of):
    owner = guest()
    with connect(owner, chat_of(owner), f"?after={after}") as socket:
        socket.read_until(f"So you like {SECRET}")


def test_what_a_page_sends_on_the_socket_is_ignored(chat_of):
    owner = guest()
    talk = chat_of(owner)
    with watch(owner, talk) as socket:
        before = database_state()
        socket.send(type="websocket.receive", text='{"text": "Hello"}')
        socket.send(type="websocket.receive", bytes=b"[" * 4000)
    assert database_state() == before


def test_a_page_is_told_to_try_again_while_the_database_is_down(chat_of, monkeypatch, caplog):
    def fail(*arguments):
        raise OperationalError

    owner = guest()
    talk = chat_of(owner)
    monkeypatch.setattr(consumer, "Access", fail)
    with connect(owner, talk, "?after=0") as socket:
        assert socket.read_to_end() == TRY_AGAIN
    assert "A socket failed" not in caplog.text
