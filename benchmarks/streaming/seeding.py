"""Fills a server's database. It runs inside `journey shell`."""

from django.contrib.auth import get_user_model

from benchmarks.streaming.answers import PROSE
from chat.engine.access.visitors import Visitor
from chat.engine.commands.starting import start_conversation
from chat.engine.core.parts import Text
from chat.engine.transcript import history, reading
from chat.engine.transcript.locking import locked


def print_chats(username, count, messages=0):
    visitor = Visitor(get_user_model().objects.get(username=username))
    for _ in range(count):
        with locked(start_conversation(visitor, agent_name="assistant").pk) as conversation:
            for number in range(messages):
                role, text = ("assistant", PROSE[:200]) if number % 2 else ("user", "And then?")
                parent = reading.head(conversation)
                history.append(conversation, parent, [Text(text)], role=role, from_person=role == "user")
        print(conversation.get_absolute_url())
