import dataclasses

import pytest

from chat import conversations
from chat.conversations import Conflict, TooMany
from chat.engine.commands import posts
from chat.testing import Hold, HttpError, ToolUse, Turn
from tests.conversations.desk import CARD, said
from tests.web.views.people import Person


def test_send_speaks_as_the_person_and_messages_reads_cards_too(chat, talk, claude):
    claude.add(CARD, "Good.")
    for _ in range(2):
        chat.send("Hi", key="greeting")
    talk.run()
    talk.tap("This")

    assert said(chat) == [("user", "Hi"), ("assistant", "Which?"), ("user", "This"), ("assistant", "Good.")]
    with pytest.raises(dataclasses.FrozenInstanceError):
        chat.messages()[0].text = "Bye"


def test_a_post_calls_no_model_offers_no_retry_and_is_known_to_the_next_turn(chat, talk, claude):
    chat.post("Shipped </note>", key="shipped")
    chat.post("Shipped again", key="shipped")
    assert (talk.conversation.last_run, talk.can_resume, talk.shown) == (None, False, ["Shipped </note>"])

    claude.add("Tomorrow.")
    talk.say("When?")
    assert any("site showed" in note and "Shipped" in note for note in claude.prompts[0].notes)


def test_an_event_is_unseen_and_lets_the_agent_act(chat, talk, claude):
    claude.add(ToolUse("ship"), "It has left.")
    chat.notify("The payment cleared.")
    talk.run()

    assert said(chat) == [("site", "Order 7 has shipped."), ("assistant", "It has left.")]
    assert any("The payment cleared." in note for note in claude.prompts[0].notes)


def test_what_a_failed_tool_posted_is_undone_with_it(chat, talk, claude):
    claude.add(ToolUse("ship", {"fails": True}), "Sorry.")
    talk.say("Ship it")

    assert said(chat) == [("user", "Ship it"), ("assistant", "Sorry.")]


def test_during_a_reply_a_post_shows_at_once_and_an_event_gets_the_next_turn(chat, talk, claude, member):
    claude.add(Turn("One", hold := Hold(), " moment."), "Paid, thanks.")
    chat.send("Hi")
    worker = talk.start_worker()
    with Person(member).socket(talk.loop, f"/ws/c/{chat.id}/?after=0") as socket:
        hold.reached.wait()
        chat.post("Shipped")
        chat.notify("Paid")
        socket.read_until("Shipped")
    hold.release()
    worker.finish()
    talk.run()

    assert talk.shown == ["> Hi", "One moment.", "Shipped", "Paid, thanks."]


@pytest.mark.parametrize("call", [CARD, ToolUse("refund")], ids=["card", "approval"])
def test_an_open_card_stays_open_and_what_waited_follows_its_answer(chat, talk, claude, call):
    claude.add(call, "Good.")
    talk.say("Hi")
    chat.post("Shipped")
    chat.notify("Paid")
    assert talk.conversation.active_run is None and talk.shown[-1] == "Shipped"

    talk.tap("This") if call is CARD else talk.approve()

    assert talk.shown[-2:] == ["Shipped", "Good."]
    assert "Paid" in claude.prompts[-1].notes[-1] and not talk.calls[0].cause


def test_posts_behind_a_card_are_limited(chat, talk, claude, monkeypatch):
    monkeypatch.setattr(posts, "MAX_WAITING_POSTS", 2)
    claude.add(CARD)
    talk.say("Hi")
    chat.post("One")
    chat.post("Two")

    with pytest.raises(TooMany, match="2 posts"):
        chat.post("Three")


def test_a_post_after_a_failure_keeps_retry(chat, talk, claude):
    claude.add(HttpError(401), "Hello.")
    talk.say("Hi")
    chat.post("Shipped")
    talk.resume()
    talk.run()

    assert talk.shown == ["> Hi", "Shipped", "Hello."]


def test_an_event_whose_turn_fails_is_not_tried_for_ever(chat, talk, claude):
    claude.add(HttpError(401))
    chat.notify("Paid")
    talk.run()

    assert (talk.ending, talk.conversation.runs.count()) == ("failed", 1)


def test_a_post_cannot_be_edited_or_regenerated_away(chat, talk, claude):
    claude.add("Hello.", "Soon.", "Very soon.")
    talk.say("Hi")
    chat.post("Shipped")
    with pytest.raises(Conflict):
        talk.regenerate(talk.message("Hello."))
    with pytest.raises(Conflict):
        talk.edit(talk.message("Hi"), "Bye")

    talk.say("When?")
    talk.regenerate(talk.message("Soon."))
    talk.run()
    assert talk.shown == ["> Hi", "Hello.", "Shipped", "> When?", "Very soon."]


def test_a_post_is_markdown_with_no_html_on_the_page_and_in_the_download(chat, member):
    chat.post("**Shipped** <script>x</script>")
    page = Person(member).get(chat.url).text

    assert "<strong>Shipped</strong>" in page and "<script>x" not in page
    assert "## The site" in Person(member).get(f"{chat.url}chat.md").text


def test_a_process_with_no_pages_has_the_worker_announce_its_change(
    chat, member, working, worker_loop, monkeypatch
):
    monkeypatch.setattr("chat.engine.events.announcing.has_hub", lambda: False)
    monkeypatch.setattr("chat.engine.transcript.locking.publish_from_thread", lambda event: None)
    monkeypatch.setattr("chat.engine.events.watching._revisions", lambda *_: [])

    with working(), Person(member).socket(worker_loop, f"/ws/c/{chat.id}/?after=0") as socket:
        socket.read_until("Desk")
        chat.post("Shipped")
        socket.read_until("Shipped")
        assert "Shipped" in socket.text


def test_an_interview_takes_posts_and_events_and_stores_neither(start_journey):
    talk = start_journey({"key": "a", "question": "Name?"}, {"key": "b", "question": "Town?"})
    chat = conversations.get(talk.id)
    chat.post("Welcome back")
    chat.notify("Ann Lee")
    for answer in ["Acme", "Leeds"]:
        chat.send(answer)
        talk.run()
    chat.notify("Oslo")
    talk.run()

    assert talk.answers == {"a": "Acme", "b": "Leeds"} and "Welcome back" in talk.shown
    assert talk.ending == "done"
