import asyncio
import socket
from datetime import timedelta

import pytest
from django.utils import timezone

from chat.interview.models import Interview, Journey
from chat.interview.outbound.mail import send_notification
from chat.interview.respondent import commands
from tests.interview.workspace.conftest import page_of
from tests.support.jobs import queued, work_once
from tests.web.views.people import signed_in

QUESTIONS = {"key": "name", "question": "Name?"}, {"key": "email", "type": "email", "question": "Email?"}


def complete(start_journey, notify):
    talk = start_journey(*QUESTIONS)
    Journey.objects.update(notify=notify)
    talk.tap(text="Acme\nBcc: other@example.org")
    talk.say("respondent@example.org")
    commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)
    return talk


def test_one_email_goes_to_the_addresses_that_staff_set_and_to_no_other(start_journey, mailbox):
    talk = complete(start_journey, "desk@example.org\nowner@example.org")
    commands.correct_as_staff(talk.id, key="name", text="Acme\nBcc: other@example.org!")
    work_once(talk.loop, send_notification)
    asyncio.run_coroutine_threadsafe(send_notification(conversation=str(talk.id)), talk.loop).result(30)

    assert (mailbox.addresses, queued(send_notification)) == (["desk@example.org", "owner@example.org"], [])
    message = mailbox.received[0][1]
    assert (message["Subject"], message["Bcc"]) == ("Completed: A test", None)
    assert "respondent@example.org" in message.get_content() and f"/inbox/{talk.id}/" in message.get_content()


def test_with_no_address_there_is_no_email(start_journey):
    complete(start_journey, "")
    assert queued(send_notification) == []


@pytest.fixture
def operator(transactional_db):
    return signed_in(is_staff=True, is_superuser=True)


def page(operator, path):
    return operator.get(page_of(Journey.objects.get(), path)).text


def test_an_address_that_is_put_off_gets_it_later_and_the_others_once(start_journey, mailbox, operator):
    mailbox.refusals["owner@example.org"] = ["451 Try later"]
    talk = complete(start_journey, "desk@example.org, owner@example.org, desk@example.org")

    work_once(talk.loop, send_notification)
    assert "451 Try later" in page(operator, "deliveries/")
    work_once(talk.loop, send_notification)

    assert mailbox.addresses == ["desk@example.org", "owner@example.org"]
    assert "not been sent" not in page(operator, "deliveries/")


@pytest.mark.parametrize("stage", ["RCPT", "DATA"])
def test_a_refusal_for_good_is_shown_and_only_staff_send_it_again(start_journey, mailbox, operator, stage):
    replies = (
        mailbox.refusals.setdefault("desk@example.org", []) if stage == "RCPT" else mailbox.data_refusals
    )
    replies.append("550 No <b>such</b> user")
    talk = complete(start_journey, "desk@example.org")
    work_once(talk.loop, send_notification)

    assert queued(send_notification) == []
    assert "1 email has not been sent" in page(operator, "inbox/")
    assert "550 No &lt;b&gt;such" in page(operator, "deliveries/")

    for _ in range(2):
        operator.post(page_of(Journey.objects.get(), "deliveries/"), replay="emails")
    work_once(talk.loop, send_notification)
    assert mailbox.addresses == ["desk@example.org"]


def test_a_server_that_is_down_is_tried_for_four_days(start_journey, mailbox, settings, operator):
    talk = complete(start_journey, "desk@example.org")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = unanswered.getsockname()[1]
        waited = timedelta()
        while jobs := queued(send_notification):
            waited += (jobs[0].scheduled_at or timezone.now()) - timezone.now()
            work_once(talk.loop, send_notification)

    assert timedelta(days=4) < waited < timedelta(days=5)
    assert "ConnectionRefusedError" in page(operator, "deliveries/")


def test_with_no_mail_server_it_does_not_count_as_sent(start_journey, settings, operator):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    work_once(complete(start_journey, "desk@example.org").loop, send_notification)

    assert "JOURNEY_SMTP_URL" in page(operator, "deliveries/")


def test_an_address_that_staff_have_removed_gets_nothing(start_journey, mailbox):
    talk = complete(start_journey, "desk@example.org former@example.org")
    Journey.objects.update(notify="desk@example.org")
    work_once(talk.loop, send_notification)

    assert mailbox.addresses == ["desk@example.org"]


@pytest.mark.parametrize("was_sent", [False, True])
def test_a_job_from_the_first_release_mails_everyone_unless_it_had(start_journey, mailbox, was_sent):
    talk = complete(start_journey, "")
    Journey.objects.update(notify="desk@example.org owner@example.org")
    Interview.objects.update(notified_at=timezone.now() if was_sent else None)
    send_notification.defer(conversation=str(talk.id))
    while queued(send_notification):
        work_once(talk.loop, send_notification)

    assert mailbox.addresses == ([] if was_sent else ["desk@example.org", "owner@example.org"])
