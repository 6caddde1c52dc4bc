import uuid

import pytest
from asgiref.sync import async_to_sync
from django.db import transaction
from procrastinate.contrib.django.models import ProcrastinateJob

from chat import conversations
from chat.conversations import Conflict, Conversation, Forbidden, NotFound, Refusal
from tests.conversations.desk import Desk, said
from tests.engine.workshop import at_once


def test_a_key_gives_one_chat_under_a_race(desk, member):
    found = []
    at_once([lambda: found.append(conversations.start("desk", member, key="order 7"))] * 6)

    assert (len(found), len(set(found)), Conversation.objects.count()) == (6, 1, 1)


def test_a_key_is_the_agents_own_and_never_gives_away_another_users_chat(desk, member, admin_user):
    chat = conversations.start(Desk, member, key="7")

    assert conversations.start("desk", key="7") == chat != conversations.start("assistant", member, key="7")
    with pytest.raises(Conflict, match="another user"):
        conversations.start("desk", admin_user, key="7")


@pytest.mark.parametrize(
    ("options", "cause"), [({"order": "x"}, "order: .* integer"), ({"ordre": 7}, "ordre")]
)
def test_options_are_checked_at_the_start(desk, member, options, cause):
    with pytest.raises(Refusal, match=cause):
        conversations.start("desk", member, options)


def test_options_are_typed_for_the_project_and_reach_the_instructions(desk, member, talk_to, model):
    chat = conversations.start("desk", member, Desk.Options(order=7))
    model.add("Hello.")
    talk_to(chat).say("Hi")

    assert conversations.get(str(chat.id)).options == Desk.Options(order=7)
    assert Conversation.objects.get().setup.instructions == "This is about order 7."


def test_what_is_not_there_or_not_allowed_is_named(member):
    for wrong in [uuid.uuid4(), "seven"]:
        with pytest.raises(NotFound):
            conversations.get(wrong)
    with pytest.raises(NotFound, match="no agent"):
        conversations.start("nobody", member)
    with pytest.raises(Forbidden):
        conversations.start("editor", member)
    with pytest.raises(Refusal, match="200 characters"):
        conversations.start("assistant", member, key="k" * 201)


@pytest.mark.parametrize("style", ["sync", "async"])
def test_a_rollback_leaves_nothing_said_and_nothing_queued(chat, member, style):
    async def speak():
        await (await conversations.astart("desk", member)).asend("Hi")
        await chat.apost("Shipped")
        await chat.anotify("Paid")
        await chat.ahand_to_staff()
        assert len(await chat.amessages()) == 2

    with transaction.atomic():
        if style == "async":
            async_to_sync(speak)()
        else:
            conversations.start("desk", member).send("Hi")
            chat.post("Shipped")
            chat.notify("Paid")
        assert ProcrastinateJob.objects.filter(task_name="chat.run").count() == 2
        transaction.set_rollback(True)

    assert (said(chat), Conversation.objects.count(), ProcrastinateJob.objects.count()) == ([], 1, 0)
