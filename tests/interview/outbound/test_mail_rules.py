import asyncio
from datetime import UTC, date, datetime

import pytest

from chat import conversations
from chat.interview.models import Digest, Journey, MailRule, Notification, Recipient
from chat.interview.outbound import digest_text, digests
from chat.interview.outbound.digests import gather_due, send_digest
from chat.interview.outbound.mail import send_notification
from chat.interview.respondent import commands
from tests.interview.questions import KIND, NAME
from tests.support.jobs import queued, work_once
from tests.support.talk import publish_journey
from tests.web.views.people import signed_in

RETAIL = "{kind} = 'Retail'"
IS_A_SHOP = {"key": "shop", "type": "computed", "value": RETAIL}
DESK = "desk@example.org"
DAILY = {"is_digest": True, "hour": 8, "time_zone": "Europe/Oslo"}


def at(day, hour, minute=0):
    """In UTC, where eight in Oslo is seven."""
    return datetime(2030, 1, day, hour, minute, tzinfo=UTC)


@pytest.fixture
def add_rule(transactional_db):
    journey = publish_journey(NAME, KIND, IS_A_SHOP, format=2).journey

    def add(address=DESK, condition="", **fields):
        rule = journey.mail_rules.create(condition=condition, **fields)
        rule.recipients.create(address=address)
        return rule

    return add


@pytest.fixture
def complete(start_journey):
    def complete(name="Acme", kind="Retail", when=None):
        talk = start_journey(NAME, KIND, IS_A_SHOP, format=2)
        talk.tap(text=name)
        talk.tap(kind)
        confirm(talk)
        Notification.objects.filter(interview=talk.id).update(created_at=when or at(1, 0))
        return talk

    return complete


@pytest.fixture
def send(worker_loop):
    def send(now=None):
        work_once(worker_loop, send_notification)
        if now:
            gather_due(now)
        work_once(worker_loop, send_digest)

    return send


def confirm(talk):
    commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)


def bodies(mailbox):
    return [message.get_content() for _, message in mailbox.received]


def test_each_address_whose_condition_holds_is_told_once(add_rule, complete, send, mailbox):
    Journey.objects.update(notify="All@example.org")
    add_rule("all@example.org", RETAIL)
    add_rule(DESK, RETAIL)
    add_rule(DESK, "{shop}")
    add_rule(DESK, **DAILY)
    add_rule("agency@example.org", "{kind} = 'Agency'")
    complete()
    send(at(1, 7))

    assert mailbox.addresses == ["All@example.org", DESK]
    assert not any("could not be tested" in body for body in bodies(mailbox))


def test_a_condition_that_the_version_cannot_answer_sends_and_says_so(add_rule, start_journey, send, mailbox):
    talk = start_journey(NAME)
    publish_journey(NAME, KIND)
    add_rule(DESK, RETAIL)
    talk.tap(text="Acme")
    confirm(talk)
    send()

    assert "could not be tested" in bodies(mailbox)[0]
    page = signed_in(is_staff=True, is_superuser=True).get("/manage/test/settings/").text
    assert "could not be tested on 1 interview" in page


def test_confirming_again_tells_only_those_who_were_not_told(add_rule, start_journey, send, mailbox):
    add_rule("all@example.org")
    add_rule(DESK, RETAIL)
    talk = start_journey(KIND, {**NAME, "when": RETAIL}, format=2)
    talk.tap("Agency")
    confirm(talk)
    send()
    commands.correct_as_staff(talk.id, key="kind", text="Retail")
    commands.correct_as_staff(talk.id, key="name", text="Acme")
    confirm(talk)
    send()

    assert mailbox.addresses == ["all@example.org", DESK]


def test_removing_a_rule_or_an_address_stops_only_its_waiting_mail(add_rule, complete, send, mailbox):
    removed = [add_rule("now@example.org"), add_rule("daily@example.org", **DAILY), add_rule(DESK)]
    add_rule("now@example.org", "{kind} = 'Agency'")
    add_rule("left@example.org", **DAILY)
    add_rule(DESK, **DAILY)
    complete()
    for rule in removed:
        rule.delete()
    gather_due(at(1, 7))
    Recipient.objects.filter(address="left@example.org").delete()
    send(at(1, 7))

    assert [(to, message["Subject"]) for [to], message in mailbox.received] == [
        (DESK, "Daily digest: A test (1)")
    ]


def test_a_digest_goes_once_a_day_with_what_is_new_and_matches(add_rule, complete, send, mailbox):
    add_rule(DESK, RETAIL, **DAILY)
    add_rule(DESK, "{name} = 'Second'", **DAILY | {"hour": 12})
    complete("First")
    complete("Other", "Agency")
    send(at(1, 6, 59))
    assert mailbox.received == []

    send(at(1, 7))
    complete("Second", "Agency", when=at(1, 6, 59))  # Its transaction ended just after the gathering.
    send(at(1, 12))
    assert len(mailbox.received) == 1

    for now in [at(4, 3), at(4, 7), at(5, 7)]:  # After an outage of two days.
        send(now)
    names = [[name for name in ["First", "Second", "Other"] if name in body] for body in bodies(mailbox)]
    assert names == [["First"], ["Second"]] and "1 Jan 2030, 01:00 CET" in bodies(mailbox)[0]


@pytest.mark.parametrize(
    ("now", "day"), [("2030-03-31T00:59Z", 30), ("2030-03-31T01:00Z", 31), ("2030-10-27T01:10Z", 27)]
)
def test_an_hour_that_the_clocks_skip_or_repeat_comes_once(now, day):
    rule = MailRule(hour=2, time_zone="Europe/Oslo")
    assert digests._latest_hour(rule, datetime.fromisoformat(now))[0].day == day


def test_a_crash_repeats_only_the_same_message(add_rule, complete, send, mailbox, monkeypatch):
    add_rule(**DAILY)
    talk = complete("First")
    gather_due(at(1, 7))
    [job] = queued(send_digest)
    with monkeypatch.context() as patch:
        patch.setattr(digests, "record_try", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            send()
    complete("Second", when=at(1, 8))
    send(at(1, 9))
    asyncio.run_coroutine_threadsafe(send_digest(**job.args), talk.loop).result(30)

    first, repeat = ((message["Message-ID"], message.get_content()) for _, message in mailbox.received)
    assert first == repeat


def test_a_failure_is_shown_and_sent_again_without_the_erased(add_rule, complete, send, mailbox):
    add_rule(**DAILY)
    mailbox.refusals[DESK] = ["451 Try later", "550 No such user"]
    erased = complete("Erased")
    complete("Kept")
    send(at(1, 7))
    send()
    owner = signed_in(is_staff=True, is_superuser=True)
    page = owner.get("/manage/test/deliveries/").text
    assert "550 No such user" in page and "1 email has not been sent" in page

    conversations.erase(erased.id)
    owner.post("/manage/test/deliveries/", replay="digests")
    send()
    [body] = bodies(mailbox)
    assert "Kept" in body and "Erased" not in body and str(erased.id) not in body
    assert Digest.objects.values_list("day", "status").get() == (date(2030, 1, 1), "sent")


def test_a_digest_of_only_erased_interviews_is_not_sent(add_rule, complete, send, mailbox):
    add_rule(**DAILY)
    talk = complete()
    gather_due(at(1, 7))
    conversations.erase(talk.id)
    send()
    assert (mailbox.received, Digest.objects.count()) == ([], 0)


def test_a_large_digest_is_cut_and_counts_the_rest(add_rule, complete, send, mailbox, monkeypatch):
    for name, limit in [("IN_FULL", 1), ("INTERVIEWS", 2), ("ENTRY_LENGTH", 20)]:
        monkeypatch.setattr(digest_text, f"MAX_DIGEST_{name}", limit)
    add_rule(**DAILY)
    talks = [complete("A long name") for _ in range(3)]
    send(at(1, 7))

    [body] = bodies(mailbox)
    assert [str(talk.id) in body for talk in talks] == [True, True, False]
    assert body.count("A long") == 1 and "A long…" in body and "And 1 more" in body


def test_the_periodic_job_gathers_by_the_clock(add_rule, complete, send, mailbox):
    add_rule(**DAILY)
    talk = complete(when=datetime(2020, 1, 1, tzinfo=UTC))
    digests.gather_digests.defer(timestamp=0)
    work_once(talk.loop, digests.gather_digests)
    send()
    assert mailbox.addresses == [DESK]
