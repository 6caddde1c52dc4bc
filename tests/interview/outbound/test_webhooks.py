from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from chat.interview.models import Delivery, Journey
from chat.interview.outbound.http import is_public
from chat.interview.outbound.webhooks import deliver, replay
from chat.interview.respondent import commands
from tests.interview.questions import KIND, NAME
from tests.support.interviewer import record
from tests.support.jobs import queued, work_once


@pytest.fixture
def talk(start_journey, endpoint, settings):
    settings.JOURNEY_ALLOW_PRIVATE_WEBHOOKS = True
    talk = start_journey(NAME, KIND)
    talk.webhook = Journey.objects.get().webhooks.create(url=endpoint.url)
    talk.say("Acme Söhne")
    talk.tap("Retail")
    return talk


def confirm(talk):
    commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)


def events(talk, endpoint):
    work_once(talk.loop, deliver)
    return [Verifier(talk.webhook.secret).verify(body, headers) for body, headers in endpoint.received]


def test_completion_is_sent_once_and_the_conventions_own_library_accepts_it(talk, endpoint):
    assert queued(deliver) == []
    confirm(talk)
    confirm(talk)
    [event] = events(talk, endpoint)
    assert (event["type"], event["data"]["id"], event["data"]["status"]) == (
        "interview.completed",
        str(talk.id),
        "completed",
    )
    assert event["data"]["answers"]["name"]["value"] == "Acme Söhne"
    assert Delivery.objects.get().status == "delivered"


def test_it_is_enqueued_with_the_commit_or_not_at_all(talk):
    with transaction.atomic():
        confirm(talk)
        assert len(queued(deliver)) == 1
        transaction.set_rollback(True)
    assert (queued(deliver), Delivery.objects.count()) == ([], 0)


def test_corrections_made_together_are_one_event(talk, endpoint, claude):
    confirm(talk)
    claude.add(record(("name", "Apex"), ("kind", "agency"), say="Changed."))
    talk.say("we are Apex, an agency")
    talk.tap("Company name: Apex · Kind: Agency")
    commands.correct_as_staff(talk.id, key="name", text="Apex Ltd")
    _, by_person, by_staff = events(talk, endpoint)
    assert by_person["type"] == "interview.corrected"
    assert [answer["value"] for answer in by_person["data"]["answers"].values()] == ["Apex", "Agency"]
    assert by_staff["data"]["revision"] > by_person["data"]["revision"]


def test_a_failure_is_retried_with_backoff_for_a_day_logged_and_can_be_replayed(talk, endpoint):
    endpoint.statuses = [500] * 11
    confirm(talk)
    work_once(talk.loop, deliver)
    pauses = []
    while jobs := queued(deliver):
        pauses.append(jobs[0].scheduled_at - timezone.now())
        work_once(talk.loop, deliver)
    assert pauses == sorted(pauses) and sum(pauses, timedelta()) > timedelta(days=1)
    delivery = Delivery.objects.get()
    assert (delivery.status, [a.status_code for a in delivery.attempts.all()]) == ("failed", [500] * 11)

    replay(delivery.pk)
    replay(delivery.pk)
    assert len(events(talk, endpoint)) == 12
    assert Delivery.objects.get().status == "delivered"
    assert len({headers["webhook-id"] for _, headers in endpoint.received}) == 1


def test_a_redirect_is_not_followed(talk, endpoint):
    endpoint.statuses = [307]
    confirm(talk)
    assert len(events(talk, endpoint)) == 1
    assert "not followed" in Delivery.objects.get().attempts.get().problem


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused_as_it_is_connected_to(talk, endpoint, settings, host):
    settings.JOURNEY_ALLOW_PRIVATE_WEBHOOKS = False
    Journey.objects.get().webhooks.update(url=endpoint.url.replace("127.0.0.1", host))
    confirm(talk)
    assert events(talk, endpoint) == []
    assert "is a private address" in Delivery.objects.get().attempts.get().problem


def test_a_webhook_that_is_switched_off_gets_nothing(talk, endpoint):
    confirm(talk)
    Journey.objects.get().webhooks.update(active=False)
    assert (events(talk, endpoint), queued(deliver)) == ([], [])


def test_addresses_are_classed_without_being_contacted():
    private = ["10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"]
    private += [
        "::1",
        "fe80::1%eth0",
        "fd00::1",
        "fec0::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "::a00:1",
    ]
    assert [address for address in private if is_public(address)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))
