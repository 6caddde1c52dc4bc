import asyncio

from chat.interview.models import Journey
from chat.interview.outbound.mail import send_notification
from chat.interview.respondent import commands
from tests.support.jobs import queued, work_once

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

    [(recipients, message)] = mailbox.received
    assert recipients == ["desk@example.org", "owner@example.org"]
    assert (message["Subject"], message["Bcc"]) == ("Completed: A test", None)
    assert "respondent@example.org" in message.get_content() and f"/inbox/{talk.id}/" in message.get_content()


def test_with_no_address_there_is_no_email(start_journey):
    complete(start_journey, "")
    assert queued(send_notification) == []
