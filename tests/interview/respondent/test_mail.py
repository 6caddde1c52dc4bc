import re

import pytest

from chat import conversations
from chat.interview.invitations.checking import Person as Listed
from chat.interview.invitations.inviting import invite
from chat.interview.models import Interview, Invitee, Journey, Mailing
from chat.interview.respondent.mail import commands
from tests.support.jobs import queued, work_once
from tests.support.talk import publish_journey
from tests.web.views.people import guest

SPAM = "Buy pills at pills.example"


@pytest.fixture
def journey(transactional_db, mailbox):
    publish_journey({"key": "name", "question": "Name?"})
    Journey.objects.update(mails_links=True, mails_copies=True)
    return Journey.objects.get()


@pytest.fixture
def last_mail(worker_loop, mailbox):
    def last_mail():
        work_once(worker_loop, commands.send_requested_mail)
        return mailbox.received[-1][1]

    return last_mail


def start(link="/j/test/", *, finish=False, **options):
    person = guest(**options)
    address = person.post(link).url
    person.post(f"{address}answers/name/", htmx=True, text=SPAM)
    if finish:
        person.post(f"{address}confirm/", htmx=True, revision=1)
    return person, address


def link_in(message):
    assert "pills" not in message.as_string()
    return re.search(r"http://testserver(\S+)", message.get_body(["plain"]).get_content())[1]


def test_a_mailed_link_opens_the_interview_on_another_device(journey, last_mail):
    person, address = start()
    assert "Email me a link" in person.get(address).text
    assert (
        "not an email address"
        in person.post(f"{address}mail/", address="a@example.org\nBcc: b@example.org").text
    )
    assert person.post(f"{address}mail/", address="=?utf-8?q?ana?=@example.org").status_code == 422
    person.post(f"{address}mail/", address="ana@example.org")
    other = guest()
    assert other.post(link_in(last_mail())).url == address and SPAM in other.get(address).text


def test_answers_go_only_to_an_address_whose_reader_asks_for_them(journey, last_mail, mailbox):
    person, address = start(finish=True)
    person.post(f"{address}mail/", address="ana@example.org")
    link = link_in(last_mail())
    assert "pills" not in guest().get(link).text and queued(commands.send_requested_mail) == []
    guest().post(link)
    assert SPAM in last_mail().get_body(["plain"]).get_content() and set(mailbox.addresses) == {
        "ana@example.org"
    }
    conversations.erase(Interview.objects.get().pk)
    assert guest().post(link).status_code == 404


def test_an_invited_address_gets_its_copy_at_once(journey, last_mail):
    invite(Mailing(journey=journey), [Listed("ana@example.org", "", "", {})], by_mail=False)
    person, address = start(f"/j/test/for/{Invitee.objects.get().secret}/", finish=True)
    person.post(f"{address}mail/", address="ANA@example.org")
    assert SPAM in last_mail().get_body(["plain"]).get_content()


@pytest.mark.parametrize(
    ("limit", "addresses", "is_one_interview"),
    [
        ("MAX_MAILS_AN_INTERVIEW", ["a", "b", "c"], True),
        ("MAX_MAILS_AN_ADDRESS", ["ana", "A.na", "ana+3"], False),
        ("MAX_MAILS_A_NETWORK", ["a", "b", "c"], False),
        ("MAX_MAILS_A_JOURNEY", ["a", "b", "c"], False),
    ],
)
def test_nobody_can_send_many(journey, monkeypatch, limit, addresses, is_one_interview):
    monkeypatch.setattr(commands, limit, 2)
    senders = [start()] * 3 if is_one_interview else [start() for _name in addresses]
    replies = [
        person.post(f"{path}mail/", address=f"{name}@example.org")
        for (person, path), name in zip(senders, addresses, strict=True)
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert len(queued(commands.send_requested_mail)) == 2


def test_nothing_is_offered_or_sent_unless_the_operator_turns_it_on(journey):
    Journey.objects.update(mails_links=False)
    person, address = start()
    assert "Email me" not in person.get(address).text
    assert person.post(f"{address}mail/", address="ana@example.org").status_code == 409
