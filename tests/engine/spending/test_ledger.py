"""Every token that the provider reports is counted once, and everything that shows money agrees."""

import random
from dataclasses import astuple
from decimal import Decimal
from importlib import import_module

import pytest
from django.db import connection
from django.urls import reverse

from chat.ai.titles import write_title
from chat.engine.agents.registry import agents
from chat.engine.commands import chat_list
from chat.engine.core.model import Usage
from chat.models import Account, Charge
from chat.templatetags.chat import dollars
from chat.testing import Block, Drop, ErrorEvent, Hold, HttpError, Thinking, ToolUse, Truncate, Turn
from chat.web.live.trace import trace_of
from tests.interview.questions import KIND, NAME
from tests.support.interviewer import interviewer
from tests.support.jobs import work_once
from tests.support.talk import wait_until
from tests.web.views.people import signed_in

SEARCH = Block({"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}})
RATES = (3, 15, 1, 5)  # In the order of `Usage`.


@pytest.fixture
def priced(settings):
    names = ("input", "output", "cache_read", "cache_write")
    settings.JOURNEY_PRICES = {settings.JOURNEY_MODEL: dict(zip(names, RATES, strict=True))}


def site():
    return Account.objects.get(scope="site")


def admin_page(path):
    return signed_in(is_staff=True, is_superuser=True).get(f"/admin/chat/conversation/{path}").text


def interrupt(talk, claude, usage, *, stop):
    """Sends a message, and once the reply's first word has arrived, stops it or breaks its connection."""
    claude.add(Turn("Some words " * 5, hold := Hold(), Drop(), usage=usage))
    talk.send("Go on")
    worker = talk.start_worker()
    wait_until(lambda: talk.draft)
    if stop:
        talk.stop()
        worker.cancel()
    else:
        hold.release()
        worker.finish()


class Mishaps:
    """A seeded source of turns, of which about half go wrong."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def usage(self):
        return Usage(*(self.random.randint(1, 3000) for _ in RATES))

    def __call__(self, prompt):
        usage = self.usage()
        mishaps = [
            HttpError(529),
            HttpError(401),
            Turn(Thinking(), ErrorEvent(), usage=usage),
            Turn("Half a", Truncate(), usage=usage),
            Turn("Not the schema", stop="schema_enforcement_failed", usage=usage),
            Turn(ToolUse("no_such_tool"), usage=usage),
            Turn("Cut", stop="length", usage=usage),
        ]
        return self.random.choice(mishaps) if self.random.random() < 0.5 else Turn("Words " * 99, usage=usage)


def assert_all_agree(talk, claude):
    spending = (trace := trace_of(talk.conversation))["spending"]
    counted = Usage(**spending["usage"])
    # Only output can be estimated here, since each stream began by reporting its input.
    assert counted == claude.usage + Usage(output_tokens=spending["estimated_tokens"])
    cost = Decimal(sum(n * rate for n, rate in zip(astuple(counted), RATES, strict=True))) / 1_000_000
    assert spending["cost"] == cost > 0

    calls = [call for run in trace["runs"] for call in run["steps"] + run["other_charges"]]
    calls += trace["other_charges"]
    assert sum((Usage(**call["usage"]) for call in calls), Usage()) == counted
    # An estimate is for a stream that broke off, and so can hide nothing that a whole reply was charged.
    assert not Charge.objects.filter(outcome="replied", estimated_tokens__gt=0)
    assert sum(call["cost"] or 0 for call in calls) == cost

    accounts = Account.objects.values_list("tokens", "cost", "reserved_tokens", "reserved_cost")
    assert set(accounts) == {(counted.total, cost, 0, 0)}
    assert f">{counted.total:,}<" in admin_page("")
    facts = admin_page(f"{talk.id}/change/").partition('id="facts"')[2].partition("</dl>")[0]
    assert f"<dd>{counted.total:,} " in facts and dollars(cost) in facts
    return counted.total, cost


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_in_a_chat_the_ledger_has_what_the_model_reported(
    claude, start_chat, priced, settings, monkeypatch, seed
):
    settings.JOURNEY_TITLE_MODEL = ""
    monkeypatch.setattr(agents()["assistant"], "context_budget", 300)
    claude.add("Hello. " * 200, mishaps := Mishaps(seed))
    talk = start_chat()
    talk.say("Hi")
    work_once(talk.loop, write_title)

    for action in mishaps.random.sample(["say", "say", "say", "regenerate", "edit", "stop", "drop"], 7):
        current = talk.conversation.messages.filter(current=True)
        if action == "regenerate" and (last := current.latest("depth")).role == "assistant":
            talk.regenerate(last)
        elif action == "edit":
            talk.edit(current.filter(from_person=True).latest("depth"), "Rather this")
        elif action in ("stop", "drop"):
            with monkeypatch.context() as patch:  # So that the held turn is not played to a summary.
                patch.setattr(agents()["assistant"], "context_budget", None)
                interrupt(talk, claude, mishaps.usage(), stop=action == "stop")
        else:
            talk.send("More")
        talk.run()

    assert_all_agree(talk, claude)
    assert talk.conversation.summaries.exists()


def test_the_dashboard_agrees_too(claude, start_journey, priced):
    claude.add(Mishaps(1))
    talk = start_journey(NAME, KIND)
    for text in ("What do you mean by that?", "Why do you ask?", "Acme"):
        talk.say(text)

    page = signed_in(is_staff=True, is_superuser=True).get("/manage/test/settings/")
    assert page.context["month"]["cost"] == assert_all_agree(talk, claude)[1]


@pytest.mark.parametrize(
    ("broken", "tokens", "cost"),
    [
        (Turn(Thinking(), SEARCH, ErrorEvent(), usage=Usage(50_000)), 50_001, "0.160015"),
        (Turn(Thinking(), Truncate(), usage=Usage(50_000)), 50_001, "0.150015"),
        (Turn("{", stop="schema_enforcement_failed", usage=Usage(100, 9000)), 9100, "0.1353"),
    ],
)
def test_a_stream_that_breaks_counts_what_it_reported(claude, start_chat, priced, broken, tokens, cost):
    claude.add(broken, HttpError(401))

    start_chat().say("Hi")

    assert (site().tokens, site().cost) == (tokens, Decimal(cost))


def test_a_stopped_reply_counts_its_reported_input_and_an_estimate_of_its_output(claude, start_chat):
    interrupt(start_chat(), claude, Usage(50_000), stop=True)

    assert 50_000 < site().tokens < 50_020
    assert (Charge.objects.get().outcome, Charge.objects.get().input_tokens) == ("stopped", 50_000)


@pytest.mark.parametrize("turn", [Turn(ErrorEvent()), Turn("Hi", usage=Usage())])
def test_a_server_that_began_and_reported_nothing_is_estimated(gpt, start_chat, settings, turn):
    settings.JOURNEY_MODEL = "local:small"
    gpt.add(turn, HttpError(401))

    start_chat().say("Hi")

    assert site().tokens == Charge.objects.get().estimated_tokens > 50


def test_the_trace_lists_a_failed_try_with_its_cost(claude, start_chat, priced):
    claude.add(Turn(ErrorEvent(), usage=Usage(50_000)), "Hello.")
    talk = start_chat()
    talk.say("Hi")

    panel = signed_in(is_staff=True, is_superuser=True).get(reverse("chat:trace", args=[talk.id])).text

    other_calls = " ".join(panel.partition("Other model calls")[2].split())
    assert "busy · 50,000 in, 1 out · $0.1500" in other_calls


def test_an_interview_from_before_the_ledger_carries_over_its_failed_tries_and_its_cost(
    claude, start_journey, priced
):
    claude.add(Turn(ErrorEvent(), usage=Usage(50_000)), interviewer)
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    Charge.objects.all().delete()

    with connection.cursor() as cursor:
        cursor.execute(import_module("chat.migrations.0003_charges").CARRY_OVER)

    spending = trace_of(talk.conversation)["spending"]
    assert (spending["tokens"], spending["cost"]) == (claude.usage.total, site().cost)
    assert spending["tokens"] > 50_000


def test_clearing_a_chat_keeps_what_it_cost(claude, start_chat, priced):
    claude.add("Hello.")
    talk = start_chat()
    talk.say("Hi")

    chat_list.clear(talk.visitor, talk.id)

    assert_all_agree(talk, claude)


def test_a_call_that_outlives_its_chat_counts_against_the_caps_and_leaves_no_charge(claude, start_chat):
    claude.add("Hello.", Turn(hold := Hold(), "Bye.", usage=Usage(1000, 100)))
    talk = start_chat()
    talk.say("Hi")
    talk.send("Bye")
    worker = talk.start_worker()
    hold.reached.wait()

    chat_list.delete(talk.visitor, talk.id)
    hold.release()
    worker.finish()

    assert (site().tokens, site().reserved_tokens, Charge.objects.count()) == (claude.usage.total, 0, 0)


def test_a_charge_keeps_the_price_of_its_day(claude, start_chat, priced, settings):
    claude.add("Hello.")
    talk = start_chat()
    talk.say("Hi")

    settings.JOURNEY_PRICES = {}

    assert_all_agree(talk, claude)


def test_one_unpriced_call_makes_the_conversation_unpriced(claude, start_chat, settings):
    claude.add("Hello.", "Bye.")
    talk = start_chat()
    talk.say("Hi")
    settings.JOURNEY_MODEL = "anthropic:homemade"
    talk.say("Bye")

    assert "<dd>unpriced</dd>" in admin_page(f"{talk.id}/change/")
    assert [run["steps"][0]["cost"] is None for run in trace_of(talk.conversation)["runs"]] == [False, True]


def test_only_what_was_free_is_shown_as_zero():
    costs = [None, Decimal(0), Decimal("0.00004"), Decimal("1.5")]

    assert [dollars(cost) for cost in costs] == ["unpriced", "$0.0000", "< $0.0001", "$1.5000"]
