from types import SimpleNamespace

import pytest
from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.signals import user_logged_in
from django.db import transaction

from chat import conversations
from chat.agents import tool
from chat.checks import check_agents
from chat.engine.commands import posts
from chat.testing import ToolUse
from tests.conversations.desk import CARD, said
from tests.conversations.test_guests import frames
from tests.support.talk import Talk
from tests.web.views.people import Person, signed_in


def test_an_anonymous_user_must_be_admitted_too(desk, transactional_db):
    desk.admits_guests = False
    with pytest.raises(conversations.Forbidden):
        conversations.start("desk", AnonymousUser())


def test_a_chat_for_a_visitor_needs_an_owner_and_known_options(desk, transactional_db):
    with pytest.raises(ValueError, match="with_guest_cookie"):
        conversations.start("desk", visitor=conversations.Visitor(AnonymousUser()))
    with pytest.raises(conversations.Refusal, match="ordre"):
        conversations.start("desk", options={"ordre": 1}, visitor=conversations.Visitor(AnonymousUser(), "a"))


def test_a_message_from_before_the_handover_is_answered_after_it(chat, talk, claude):
    chat.send("Where is it?")
    chat.hand_to_staff()
    talk.run()
    chat.hand_back()
    claude.add("On its way.")
    talk.run()
    assert said(chat)[-1] == ("assistant", "On its way.")


def test_an_event_that_waited_behind_a_card_gets_its_turn_after_a_handover(chat, talk, claude):
    claude.add(CARD)
    talk.say("Hi")
    chat.notify("Paid")
    chat.hand_to_staff()
    chat.hand_back()
    assert talk.conversation.active_run


def test_a_tool_that_notifies_its_own_chat_still_meets_the_step_limit(desk, member, claude, worker_loop):
    @tool(effects="database")
    def save(context):
        """Saves."""
        conversations.get(context.conversation.pk).notify("Changed")

    desk.tools, desk.max_steps = [save], 3
    conversation = conversations.Conversation.objects.get(pk=conversations.start("desk", member).id)
    talk = Talk(worker_loop, conversations.Visitor(member), conversation)
    claude.add(*[ToolUse("save")] * 3)
    talk.say("Go")
    assert (len(claude.prompts), talk.conversation.active_run, talk.can_resume) == (3, None, True)


def test_events_are_limited(chat, monkeypatch):
    monkeypatch.setattr(posts, "MAX_EVENTS_AN_HOUR", 1)
    chat.notify("One")
    with pytest.raises(conversations.TooMany):
        chat.notify("Two")


def test_a_change_that_an_inner_block_undid_is_never_half_saved(chat, talk):
    with pytest.raises(transaction.TransactionManagementError), conversations.locked(chat.id):  # noqa: SIM117
        with transaction.atomic():
            chat.hand_to_staff()
            transaction.set_rollback(True)
    assert (talk.conversation.handed_over_at, talk.conversation.length) == (None, 0)


def test_staff_who_opened_a_guests_page_still_speak_as_staff(desk, ana, claude):
    chat = conversations.start("desk")
    Person().post(chat.link())
    chat.hand_to_staff()
    [url] = frames(ana, "{% chat chat %}", chat=chat)
    assert "Take this chat" in ana.client.get(url, follow=True).text
    ana.post(f"{chat.url}take/")
    assert "staff-messages" in ana.get(chat.url).text
    assert ana.post(f"{chat.url}messages/", text="As the guest", htmx=True).status_code == 403


def test_a_colleague_who_looked_first_does_not_take_a_guests_chat_at_their_next_sign_in(
    desk, claude, transactional_db
):
    chat, colleague, customer = conversations.start("desk"), signed_in(), Person()
    for person in (colleague, customer):
        person.post(chat.link())
    account = signed_in().user
    for person, user in [(colleague, colleague.user), (customer, account)]:
        request = SimpleNamespace(COOKIES=person.cookies)
        user_logged_in.send(type(user), request=request, user=user)
    assert conversations.Conversation.objects.get().user == account


def test_a_guests_keyed_chat_moves_to_the_user_that_it_is_started_for(desk, member, claude):
    chat, browser = conversations.start("desk", key="order 7"), Person()
    browser.post(chat.link())
    assert conversations.start("desk", member, key="order 7").id == chat.id
    assert (conversations.Conversation.objects.get().user, browser.get(chat.url).status_code) == (member, 404)


@pytest.mark.parametrize(
    ("name", "value"), [("stop_when", 3), ("model", "claude-nope"), ("get_instructions", lambda: "")]
)
def test_a_mistake_in_an_agent_is_named_with_the_agent(desk, name, value):
    setattr(desk, name, value)
    [error] = check_agents()
    assert error.obj.endswith(".Desk") and name in error.msg
