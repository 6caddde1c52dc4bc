from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook as Verifier

from chat.background import pause_after
from chat.interview.models import Delivery, Journey, Webhook
from chat.interview.outbound.http import is_public
from chat.interview.outbound.switching_off import send_warning, switch_off
from chat.interview.outbound.webhooks import deliver, replay
from chat.interview.respondent import commands
from tests.interview.questions import KIND, NAME
from tests.interview.workspace.conftest import page_of
from tests.support.interviewer import record
from tests.support.jobs import queued, work_once
from tests.web.views.people import signed_in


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


def test_a_run_of_corrections_is_gathered_into_one_later_event(talk, endpoint):
    confirm(talk)
    for number in range(15):
        talk.correct("name", text=f"Apex {number}")

    last = Delivery.objects.latest("pk")
    assert Delivery.objects.count() == 12 and "Apex 14" in last.payload
    assert queued(deliver)[-1].scheduled_at > timezone.now() + timedelta(seconds=30)


def test_a_failure_is_retried_with_backoff_for_days_logged_and_can_be_replayed(talk, endpoint):
    endpoint.statuses = [500] * 14
    confirm(talk)
    work_once(talk.loop, deliver)
    pauses = []
    while jobs := queued(deliver):
        pauses.append(jobs[0].scheduled_at - timezone.now())
        work_once(talk.loop, deliver)
    assert pauses[:11] == sorted(pauses[:11]) and sum(pauses, timedelta()) > timedelta(days=4)
    delivery = Delivery.objects.get()
    assert (delivery.status, [a.status_code for a in delivery.attempts.all()]) == ("failed", [500] * 14)

    assert Webhook.objects.get().why_off == "failing"

    Webhook.objects.update(active=True)
    replay(delivery.pk)
    replay(delivery.pk)
    assert len(events(talk, endpoint)) == 15
    assert Delivery.objects.get().status == "delivered"
    assert len({headers["webhook-id"] for _, headers in endpoint.received}) == 1


def test_pauses_vary():
    assert len({pause_after(10) for _ in range(20)}) > 1


def test_one_event_that_is_never_accepted_does_not_switch_off_a_working_webhook(talk, endpoint):
    confirm(talk)
    work_once(talk.loop, deliver)
    endpoint.statuses = [400] * 14
    commands.correct_as_staff(talk.id, key="name", text="Apex")
    while queued(deliver):
        work_once(talk.loop, deliver)

    assert (Delivery.objects.latest("pk").status, Webhook.objects.get().active) == ("failed", True)


def test_gone_switches_it_off_tells_staff_and_loses_no_event(talk, endpoint, mailbox):
    operator, journey = signed_in(is_staff=True, is_superuser=True), Journey.objects.get()
    endpoint.statuses = [410]
    confirm(talk)
    Journey.objects.update(notify="desk@example.org")
    work_once(talk.loop, deliver)
    commands.correct_as_staff(talk.id, key="name", text="Apex")
    work_once(talk.loop, send_warning)

    assert (len(events(talk, endpoint)), queued(deliver)) == (1, [])
    assert "It answered 410 Gone" in operator.get(page_of(journey, "inbox/")).text
    [(_, warning)] = mailbox.received
    assert "410 Gone" in warning.get_content() and "/hook" not in warning.get_content()

    row = {"webhook": talk.webhook.pk, "url": endpoint.url, "active": "on"}
    operator.post(page_of(journey, "settings/webhooks/"), do="save", **row)
    operator.post(page_of(journey, "deliveries/"), replay="failed")

    assert [event["type"] for event in events(talk, endpoint)[1:]] == [
        "interview.completed",
        "interview.corrected",
    ]
    assert Webhook.objects.get().why_off == ""


def test_gone_from_an_address_that_staff_have_since_changed_switches_nothing_off(talk):
    Webhook.objects.update(url="http://127.0.0.1:1/new")
    switch_off(talk.webhook, Webhook.WhyOff.GONE)

    assert Webhook.objects.get().active


@pytest.mark.parametrize(
    ("header", "hours"), [("7200", 2), ("a date", 3), ("9999999999", 24), ("soon", 0), ("-5", 0)]
)
def test_retry_after_puts_off_the_next_try(talk, endpoint, header, hours):
    date = http_date((timezone.now() + timedelta(hours=3)).timestamp())
    endpoint.statuses, endpoint.retry_after = [503], date if header == "a date" else header
    confirm(talk)
    work_once(talk.loop, deliver)

    [job] = queued(deliver)
    assert round((job.scheduled_at - timezone.now()) / timedelta(hours=1)) == hours


def test_an_overloaded_receiver_is_sent_no_other_event_until_the_time_it_gave(talk, endpoint):
    endpoint.statuses, endpoint.retry_after = [429], "3600"
    confirm(talk)
    commands.correct_as_staff(talk.id, key="name", text="Apex")

    assert len(events(talk, endpoint)) == 1
    assert [job.scheduled_at > timezone.now() + timedelta(minutes=50) for job in queued(deliver)] == [
        True
    ] * 2
    Webhook.objects.update(paused_until=timezone.now())
    assert len(events(talk, endpoint)) == 3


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
