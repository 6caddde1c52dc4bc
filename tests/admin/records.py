"""Conversations in any state, written by the engine's own functions with no worker."""

import json
from dataclasses import asdict
from decimal import Decimal
from unittest import mock

from django.contrib.auth.models import AnonymousUser, Permission, User
from django.urls import reverse

from chat.engine.access.visitors import Visitor
from chat.engine.agents.agent import Context
from chat.engine.agents.registry import agent_of
from chat.engine.commands.starting import start_conversation
from chat.engine.commands.turns import answer_card, send_message
from chat.engine.core.model import Reply, Usage
from chat.engine.core.parts import Text, ToolCall
from chat.engine.core.reply_check import check_reply, new_call_id
from chat.engine.core.steps import Ending
from chat.engine.runs.journal import PostgresJournal
from chat.engine.runs.lifecycle import end_run
from chat.engine.spending import ledger
from chat.engine.transcript import reading
from chat.engine.transcript.locking import locked
from chat.interview.agent import Interviewer
from chat.interview.definitions.bundled import load_bundled_journey
from chat.interview.models import Journey
from chat.interview.respondent.commands import start_interview
from chat.models import Charge, Conversation

LIST = "/admin/chat/conversation/"
MODEL = "anthropic:scripted"
NO_USAGE = Usage()


def staff(*permissions):
    user = User.objects.create(username=" ".join(["staff", *permissions]), is_staff=True)
    user.user_permissions.set(
        Permission.objects.filter(codename__in=[f"{p}_conversation" for p in permissions])
    )
    return user


_QUEUED = mock.patch.object(Interviewer, "needs_model", return_value=True)  # `reply` stands in for a model.


def call(name, arguments):
    return ToolCall(new_call_id(), name, arguments if isinstance(arguments, str) else json.dumps(arguments))


def card(question="Which colour?", labels=("Red", "Blue"), **extra):
    return call("askUser", {"question": question, "options": [{"label": label} for label in labels], **extra})


class Record:
    def __init__(self, visitor, conversation):
        self.visitor, self.id = visitor, conversation.pk
        self.url = reverse("admin:chat_conversation_change", args=[self.id])
        self.delete_url = reverse("admin:chat_conversation_delete", args=[self.id])

    @classmethod
    def chat(cls, username="member"):
        visitor = Visitor(User.objects.get_or_create(username=username)[0])
        return cls(visitor, start_conversation(visitor, agent_name="assistant"))

    @classmethod
    def interview(cls):
        load_bundled_journey()
        visitor = Visitor(AnonymousUser(), guest="a browser")
        return cls(visitor, start_interview(visitor, version=Journey.objects.get().published))

    @property
    def row(self):
        return Conversation.objects.get(pk=self.id)

    def send(self, text):
        with _QUEUED:
            send_message(self.visitor, self.id, text=text)
        return self

    def tap(self, **data):
        with _QUEUED:
            answer_card(self.visitor, self.id, call_id=reading.open_calls(self.row)[0].call_id, data=data)
        return self

    def reply(self, *parts, usage=NO_USAGE, notes=(), stop=""):
        parts = tuple(Text(part) if isinstance(part, str) else part for part in parts)
        stop = stop or ("tool-calls" if any(isinstance(part, ToolCall) for part in parts) else "end")
        with locked(self.id) as conversation:
            journal = self._journal(conversation)
            journal.open_step(notes, with_waiting=True)
            charge = Charge(conversation=conversation, run=journal.run, model=MODEL, **asdict(usage))
            charge.outcome, charge.estimated_tokens, charge.web_searches = "replied", 0, 0
            ledger.settle(ledger.Reservation([], 0, Decimal(0)), charge)
            reply = Reply(parts, stop, usage, MODEL, charge_id=charge.pk)
            journal.record(check_reply(journal.agent, reply, journal.knows_call))
            end_run(conversation, Ending.WAITING if reading.open_calls(conversation) else Ending.DONE)
        return self

    def fail(self, detail="The key was refused."):
        with locked(self.id) as conversation:
            journal = self._journal(conversation)
            journal.open_step((), with_waiting=True)
            journal.note("busy", "Overloaded", retry_in=1.5)
            journal.note("auth", detail)
            end_run(conversation, Ending.FAILED, "auth")
        return self

    @staticmethod
    def _journal(conversation):
        agent = agent_of(conversation)
        return PostgresJournal(agent, Context(conversation, agent), conversation.active_run)
