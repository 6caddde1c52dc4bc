import pytest

from chat import conversations
from chat.conversations import Conflict, handed_to_staff
from chat.engine.commands import handover
from chat.testing import Hold, ToolUse, Turn
from tests.conversations.desk import CARD
from tests.engine.workshop import at_once
from tests.web.views.people import Person, signed_in


def test_the_tool_pauses_the_model_staff_reply_and_the_model_learns_of_it(chat, talk, claude, ana, member):
    claude.add(Turn("One moment.", ToolUse("hand_to_staff", {"reason": "A broken jar"})))
    talk.say("A person, please")
    talk.say("Hello?")
    page = Person(member).get(chat.url).text
    assert "If nobody is there" in page and "A broken jar" not in page
    assert "A broken jar" in ana.get("/staff/").text

    ana.post(f"{chat.url}take/")
    for _ in range(2):
        ana.post(f"{chat.url}staff-messages/", text="A <new> one is coming.", key="1")
    page = Person(member).get(chat.url).text
    assert page.count("A &lt;new&gt; one") == 1 and "You are talking to Ana &lt;b&gt;." in page

    assert ana.post(f"{chat.url}hand-back/")["Location"] == "/staff/"
    assert len(claude.prompts) == 1 and not talk.can_resume and ana.get(chat.url).status_code == 404
    claude.add("You're welcome.")
    talk.say("Thanks")
    assert any("Ana" in note and "one is coming" in note for note in claude.prompts[-1].notes)
    assert [m.author for m in chat.messages() if m.role == "staff"] == ["Ana <b>"]


def test_two_staff_cannot_take_one_chat_or_speak_in_each_others(chat):
    staff = [signed_in("take_conversation", is_staff=True) for _ in range(4)]
    chat.hand_to_staff()

    refusals = at_once([lambda one=one: handover.take(one.visitor, chat.id) for one in staff])

    assert sorted(type(refusal).__name__ for refusal in refusals) == ["Conflict"] * 3 + ["NoneType"]
    loser = next(one for one, refusal in zip(staff, refusals, strict=True) if refusal)
    with pytest.raises(Conflict, match="Take this chat"):
        handover.reply(loser.visitor, chat.id, text="Hello")


@pytest.mark.parametrize("call", [CARD, ToolUse("refund")], ids=["card", "approval"])
def test_what_waited_for_the_person_is_withdrawn(chat, talk, claude, call):
    claude.add(call, "Back.")
    talk.say("Hi")
    chat.hand_to_staff()
    assert talk.calls[0].cause == "withdrawn"

    chat.hand_back()
    talk.say("Hello?")
    assert talk.shown[-1] == "Back."


def test_a_reply_that_is_streaming_ends_and_no_other_begins(chat, talk, claude):
    claude.add(Turn("One", hold := Hold(), " moment.", CARD))
    talk.send("Hi")
    worker = talk.start_worker()
    hold.reached.wait()
    chat.hand_to_staff()
    talk.send("Anyone?")
    hold.release()
    worker.finish()

    assert (talk.conversation.active_run, talk.cards, len(claude.prompts)) == (None, [], 1)
    assert talk.shown[-2:] == ["This chat was handed to staff.", "> Anyone?"]


def test_a_person_who_gives_up_waiting_has_their_message_answered(chat, talk, claude, member):
    chat.hand_to_staff()
    talk.say("Where is it?")
    claude.add("In Leeds.")
    Person(member).post(f"{chat.url}hand-back/", htmx=True)
    talk.run()

    assert talk.shown[-2:] == ["Desk is answering again.", "In Leeds."]


def test_the_signal_is_sent_once_and_a_receiver_that_raises_harms_nothing(chat, talk):
    heard = []

    def receive(chat_id, reason, **_):
        heard.append((chat_id, reason))
        raise RuntimeError

    handed_to_staff.connect(receive)
    chat.hand_to_staff("Angry")
    chat.hand_to_staff("Still angry")

    assert heard == [(chat.id, "Angry")] and talk.conversation.handed_over_at


def test_a_chat_waits_again_if_its_member_of_staff_is_deleted(chat, ana):
    chat.hand_to_staff()
    handover.take(ana.visitor, chat.id)
    ana.user.delete()

    assert ">Waiting<" in signed_in("take_conversation", is_staff=True).get("/staff/").text


def test_an_interview_stores_nothing_said_to_staff_and_asks_again_afterwards(start_journey, ana):
    talk = start_journey({"key": "a", "question": "Name?"})
    chat = conversations.get(talk.id)
    chat.hand_to_staff()
    talk.say("Leeds")
    talk.reply_as(ana.user, "Your company's name, I mean.")
    chat.hand_back()
    talk.run()

    assert (talk.answers, talk.shown[-1], len(talk.cards)) == ({}, "? Name?", 1)
