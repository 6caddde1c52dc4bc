"""Runs the manual's examples that are parts of a file, as they are written there."""

import json
import time
from io import StringIO
from threading import Event
from types import SimpleNamespace
from unittest import mock

import pytest
from django.core.management import call_command
from django.test import RequestFactory
from django.urls import path
from procrastinate.contrib.django import app
from standardwebhooks import WebhookVerificationError

from chat import conversations
from chat.agents import Agent, Context, ask_user, tool
from chat.interview import journeys
from chat.interview.models import Journey
from chat.interview.outbound.webhooks import deliver
from chat.interview.signals import interview_completed
from chat.testing import ToolUse
from journey.urls import urlpatterns
from tests.conversations.desk import CARD, said
from tests.conversations.test_guests import frames
from tests.interview.questions import NAME
from tests.support.docs import run, snippet
from tests.support.jobs import queued, work_once
from tests.web.views.people import signed_in

pytestmark = pytest.mark.usefixtures("transactional_db")


class Support(Agent):
    class Options(Agent.Options):
        order: int = 0
        topic: str = ""

    name, tools = "support", [ask_user]


@pytest.fixture
def customer(add_agent, model):
    add_agent(Support)
    return signed_in()


def test_an_order_has_one_chat_and_one_notice_however_often_they_are_asked_for(customer):
    code = snippet("developers/from-code.md", "conversations.start(")

    first, second = (run(code, order=SimpleNamespace(pk=7, user=customer.user)).chat for _ in range(2))

    assert (first, first.options.order) == (second, 7)
    assert said(first) == [("site", "Your order has **shipped**.")]


def test_the_tag_draws_the_orders_chat_and_a_launcher_that_starts_another(customer):
    chat = conversations.start("support", customer.user)
    chat.post("It has shipped.")

    panel, launcher = frames(customer, snippet("developers/from-code.md", "{% chat "), order={"chat": chat})

    assert "It has shipped." in customer.request("GET", panel, follow=True).text
    customer.post(launcher)
    assert customer.user.conversations.exclude(pk=chat.id).get().options["topic"] == "billing"


def test_a_prefilled_interview_ends_in_a_stockist(member, talk_to, guided):
    code, stockists = snippet("developers/from-code.md", "journeys.publish("), mock.Mock()
    example = run(code, request=SimpleNamespace(user=member), Stockist=SimpleNamespace(objects=stockists))
    try:
        talk = talk_to(example.chat)
        talk.say("Leaf & Pot")
        talk.confirm()
    finally:
        interview_completed.disconnect(example.add_stockist)

    stockists.update_or_create.assert_called_once_with(
        interview=talk.id, defaults={"name": "Leaf & Pot", "boxes": 10}
    )


def test_an_apps_view_closes_the_owners_card_and_wakes_the_agent(customer, talk_to, model, settings):
    view = run(snippet("developers/apps.md", "@intent")).cancel_order
    settings.ROOT_URLCONF = (path("orders/<uuid:conversation_id>/cancel/", view), *urlpatterns)
    model.add(CARD, "It is cancelled.")
    talk = talk_to("support", customer.user)
    talk.say("Hello")

    strangers, owners = (one.post(f"/orders/{talk.id}/cancel/", htmx=True) for one in (signed_in(), customer))
    talk.run()

    assert (strangers.status_code, owners.status_code) == (404, 204)
    assert talk.shown == ["> Hello", "? Which?", "It is cancelled."]
    assert conversations.open_cards(talk.conversation) == []


def test_a_long_tool_shows_its_shelf_and_counts_no_more_after_stop(add_agent, talk_to, member, model):
    counted, has_ended = [], Event()

    class Shelves(list):
        def __iter__(self):
            try:
                yield from super().__iter__()
            finally:
                has_ended.set()

    def count(shelf):
        counted.append(shelf)
        time.sleep(0.02)

    code = snippet("developers/agents.md", "def recount(")
    example = run(code, tool=tool, Context=Context, shelves=Shelves(["tea"] * 1500), count=count)
    add_agent(type("Stock", (Agent,), {"name": "stock", "tools": [example.recount]}))
    model.add(ToolUse("recount"))
    talk = talk_to("stock", member)

    talk.say("Count it", until="Counting tea…")
    talk.stop()

    assert has_ended.wait(60) and 0 < len(counted) < 1500


def test_a_projects_task_is_queued_for_journeys_worker(worker_loop):
    try:
        restock = run(snippet("developers/projects.md", "restock.defer(")).restock
        [job] = queued(restock)
        assert (job.task_name, job.queue_name, job.args) == ("shop.restock", deliver.queue, {"item": 7})
        work_once(worker_loop, restock)
    finally:
        app.tasks.pop("shop.restock", None)


def test_a_receiver_reads_a_real_webhook_and_refuses_a_changed_one(start_journey, endpoint, settings):
    settings.JOURNEY_ALLOW_PRIVATE_WEBHOOKS = True
    talk = start_journey(NAME)
    secret = Journey.objects.get().webhooks.create(url=endpoint.url).secret
    talk.say("Acme")
    talk.confirm()
    work_once(talk.loop, deliver)
    [(body, headers)] = endpoint.received

    def receive(body):
        request = RequestFactory().post("/hook", body, "application/json", headers=headers)
        return run(snippet("reference/webhooks.md", ".verify("), secret=secret, request=request).event

    event, shown = receive(body), json.loads(snippet("reference/webhooks.md", '"timestamp"'))
    assert (event["type"], event["data"]["answers"]["name"]["value"]) == (shown["type"], "Acme")
    assert event.keys() == shown.keys() and event["data"].keys() >= shown["data"].keys()
    with pytest.raises(WebhookVerificationError):
        receive(body.replace(b"Acme", b"Apex"))


def test_the_clinics_journey_file_is_published_and_simulated(tmp_path):
    journeys.publish(json.loads(snippet("reference/journey-file.md", '"slug": "clinic"')))
    (tmp_path / "sets.json").write_text(snippet("reference/expressions.md", '[{"age"'))

    call_command("simulate", "clinic", tmp_path / "sets.json", stdout=(out := StringIO()), stderr=StringIO())

    assert json.loads(out.getvalue()) == json.loads(snippet("reference/expressions.md", '[{"asked"'))


def test_the_translated_journey_file_is_asked_in_spanish(member, talk_to, guided):
    journeys.publish(json.loads(snippet("reference/languages.md", '"slug": "clinic"')))

    assert "? ¿Cómo duerme?" in talk_to(journeys.start("clinic", member, language="es")).shown
