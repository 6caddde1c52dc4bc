import asyncio
import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from chat import conversations
from chat.background import MailFailure
from chat.interview.answers.erasure import erase_expired
from chat.interview.invitations import inviting, sending
from chat.interview.models import Interview, Invitee, Journey, Mailing, PersonalLink
from chat.interview.outbound.exports import export_csv
from chat.interview.outbound.payload import describe
from tests.editor.test_erasure import tables_holding
from tests.interview.workspace.conftest import everything
from tests.support.talk import publish_journey
from tests.web.views.people import Person, guest, signed_in

SITE = "https://forms.example.org"
PAGE = "/manage/test/invite/"


@pytest.fixture
def journey(transactional_db, settings):
    settings.JOURNEY_URL, settings.JOURNEY_INVITATIONS_PER_MINUTE = SITE, 0
    title = {"en": "New patient", "ar": "مريض جديد"}
    question = {"key": "town", "question": "Your town?"}
    return publish_journey(
        question, format=2, title=title, name="Palm Clinic", accent="#7a1fa2", hidden=["ref"]
    ).journey


@pytest.fixture
def invite(journey, tmp_path):
    def invite(rows, *flags):
        (file := tmp_path / "list.csv").write_text(rows)
        call_command("invite", "test", file, *flags, stdout=(printed := StringIO()))
        return printed.getvalue()

    return invite


@pytest.fixture
def send(worker_loop, mailbox):
    def send(*, make_due=False):
        """Returns the mail that went, by address."""
        if make_due:
            Invitee.objects.exclude(due_at=None).update(due_at=timezone.now())
        mailbox.received.clear()
        asyncio.run_coroutine_threadsafe(sending.send_due(), worker_loop).result(30)
        assert len(mailbox.addresses) == len(set(mailbox.addresses))
        return {address.partition("@")[0]: message for [address], message in mailbox.received}

    return send


def people(*names):
    return "\n".join(f"{name}@example.org" for name in names)


def path_in(message, start):
    return re.search(rf"{SITE}({start}\S+)", message.get_body(["plain"]).get_content())[1]


def statuses(journey):
    return {one.email.partition("@")[0]: one.status for one in inviting.invitees_of(journey)}


def finish(message):
    person = guest()
    address = person.post(path_in(message, "/j/")).url
    person.post(f"{address}answers/town/", htmx=True, text="Oslo")
    interview = Interview.objects.get(pk=address.split("/")[2])
    assert person.post(f"{address}confirm/", htmx=True, revision=interview.revision).status_code == 204


def test_each_person_gets_one_branded_mail_in_their_language(invite, send):
    rows = "email,name,language,town,ref\nana@example.org,<b>Ana</b>,,Oslo,7\nali@example.org,علي,ar,,"
    invite(rows, "--subject", "Before your\nvisit", "--message", "It is <i>quick</i>.")
    mails = send()
    ana, html = mails["ana"], mails["ana"].get_body(["html"]).get_content()
    assert (ana["Subject"], ana["From"].addresses[0].display_name) == ("Before your visit", "Palm Clinic")
    assert "Hello <b>Ana</b>,\n\nIt is <i>quick</i>." in ana.get_body(["plain"]).get_content().replace(
        "\r", ""
    )
    assert "&lt;b&gt;Ana" in html and "&lt;i&gt;quick" in html and "#7a1fa2" in html
    assert (
        mails["ali"]["Subject"] == "مريض جديد"
        and 'dir="rtl"' in mails["ali"].get_body(["html"]).get_content()
    )
    assert path_in(mails["ali"], "/j/").endswith("?lang=ar")

    assert "invited before" in invite(rows) and send() == {}
    link = path_in(ana, "/j/")
    assert Person().get(link).status_code == 200 and not Interview.objects.exists()
    guest().post(f"{link}?ref=forged")
    exported = describe(Interview.objects.get())
    assert "".join(export_csv(everything())).endswith(",ana@example.org,<b>Ana</b>\r\n")
    assert exported["invitee"] == {"email": "ana@example.org", "name": "<b>Ana</b>"}
    assert {key: one["value"] for key, one in exported["answers"].items()} == {"ref": "7", "town": "Oslo"}


def test_reminders_reach_just_the_unfinished_and_follow_the_schedule(journey, invite, send):
    invite(people("idle", "started", "done", "erased", "out"), "--remind", "3,7")
    first = send()
    assert send() == {}
    guest().post(path_in(first["started"], "/j/"))
    finish(first["done"])
    conversations.erase(guest().post(path_in(first["erased"], "/j/")).url.split("/")[2])
    stop = first["out"]["List-Unsubscribe"].strip(" <>").removeprefix(SITE)
    assert first["out"]["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert Person().get(stop).status_code == 200 and statuses(journey)["out"] == "sent"
    assert Person().request("POST", stop, {"List-Unsubscribe": "One-Click"}, csrf=False).status_code == 200

    second = send(make_due=True)
    assert second.keys() == {"idle", "started"} and second["idle"]["Subject"] == "Reminder: New patient"
    assert second["idle"]["Message-ID"] != first["idle"]["Message-ID"]
    assert path_in(second["idle"], "/j/") == path_in(first["idle"], "/j/")
    wait = Invitee.objects.get(email="idle@example.org").due_at - timezone.now()
    assert round(wait / timedelta(hours=1)) == 4 * 24
    assert statuses(journey) == {
        "idle": "sent",
        "started": "started",
        "done": "completed",
        "out": "opted_out",
    }
    assert (len(send(make_due=True)), send(make_due=True)) == (2, {})
    assert tables_holding("erased@example.org") == set()
    assert "queued: 0" in invite(people("erased", "out"))


def test_mail_waits_for_the_opening_and_stops_at_the_closing(journey, invite, send):
    Journey.objects.update(opens_at=timezone.now() + timedelta(days=1))
    invite(people("ana"), "--remind", "1")
    assert send(make_due=True) == {}
    Journey.objects.update(opens_at=None)
    assert send(make_due=True).keys() == {"ana"}
    invite(people("ben"))
    Journey.objects.update(closed=True)
    assert send(make_due=True) == {} and statuses(journey) == {"ana": "sent", "ben": "failed"}
    with pytest.raises(CommandError, match="takes no new answers"):
        invite(people("cy"))


def test_a_refusal_is_retried_or_shown_and_can_be_sent_again(journey, invite, send, mailbox):
    mailbox.refusals |= {"ana@example.org": ["451 Later"], "ben@example.org": ["550 No such user"]}
    invite(people("ana", "ben"))
    assert send() == {} and statuses(journey) == {"ana": "queued", "ben": "failed"}
    assert send(make_due=True).keys() == {"ana"}
    operator = signed_in(is_staff=True, is_superuser=True)
    assert "550 No such user" in operator.get(PAGE, status="failed").text
    operator.post(PAGE, again="")
    assert send().keys() == {"ben"}


def test_a_mail_that_was_in_flight_is_repeated_with_the_same_id(invite, send, mailbox, monkeypatch):
    invite(people("ana", "ben"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(sending, "_record", lambda *_arguments: 1 / 0)
        send()
    [(_to, first)] = mailbox.received
    assert send().keys() == {"ben"}
    assert send(make_due=True)["ana"]["Message-ID"] == first["Message-ID"]


def test_the_sender_pauses_between_mails_for_the_rate(invite, send, settings, monkeypatch):
    invite(people("ana", "ben"))
    settings.JOURNEY_INVITATIONS_PER_MINUTE, pauses = 1, []

    async def pause(seconds):
        pauses.append(seconds)

    monkeypatch.setattr(sending, "sleep", pause)
    assert len(send()) == len(pauses) == 2 and all(30 < seconds <= 60 for seconds in pauses)


def test_the_command_sends_nothing_until_the_list_is_clear(invite, mailbox):
    rows = "email,shoe\nana@example.org,9\nnobody,8"
    with pytest.raises(CommandError, match="--skip-bad-rows"):
        invite(rows)
    printed = invite(rows, "--dry-run", "--skip-bad-rows")
    assert all(
        words in printed for words in ["Bad row 3, nobody", "no question: shoe", "Subject: New patient"]
    )
    assert not Mailing.objects.exists()
    assert "queued: 1" in invite(rows, "--skip-bad-rows")


def test_with_no_mail_server_the_links_come_as_a_spreadsheet(invite, settings, tmp_path):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    rows = "email,name\nana@example.org,=1+1"
    with pytest.raises(CommandError, match="no mail server"):
        invite(rows)
    invite(rows, "--links", tmp_path / "links.csv")
    *cells, link = (tmp_path / "links.csv").read_text().splitlines()[1].split(",")
    assert cells == ["ana@example.org", "'=1+1", "not_mailed"]
    assert guest().post(link.removeprefix(SITE)).status_code == 302
    assert "has no mail server" in signed_in(is_staff=True, is_superuser=True).get(PAGE).text


def test_the_workspace_sends_only_what_it_has_shown_and_only_once(journey, send):
    operator = signed_in(is_staff=True, is_superuser=True)
    review = operator.post(f"{PAGE}new/", rows="Address,Place\nana@example.org,Oslo").url
    fields = {"email": "0", "fills-1": "town", "subject-en": "Hi", "reminders": "2", "send": ""}
    changed = operator.post(review, seen=operator.get(review).context["seen"], **fields)
    assert changed.status_code == 422 and not Invitee.objects.exists()
    for _click in range(2):
        assert operator.post(review, seen=changed.context["seen"], **fields).url == PAGE
    assert send()["ana"]["Subject"] == "Hi" and Invitee.objects.get().link.prefill == {"town": "Oslo"}
    operator.post(PAGE, stop="", sure="yes")
    assert send(make_due=True) == {}


def test_a_withdrawn_address_can_be_invited_anew(invite, send):
    invite(people("ana"))
    first = send()["ana"]
    link = path_in(first, "/j/")
    signed_in(is_staff=True, is_superuser=True).post(PAGE, withdraw=Invitee.objects.get().pk, sure="yes")
    assert guest().post(link).status_code == 404 and "queued: 1" in invite(people("ana"))
    assert send()["ana"]["Message-ID"] != first["Message-ID"]
    assert Person().request("POST", path_in(first, "/stop/"), csrf=False).status_code == 200
    assert Invitee.objects.get().address.has_opted_out


def test_an_earlier_opening_brings_the_mail_forward_and_retention_waits_for_it(invite, send):
    Journey.objects.update(opens_at=timezone.now() + timedelta(days=40), retention_days=1)
    invite(people("ana"))
    for _step in ["before", "after"]:
        PersonalLink.objects.update(created_at=timezone.now() - timedelta(days=2))
        erase_expired()
        assert Invitee.objects.count() == 1
        fields = {"slug": "test", "initial-slug": "test", "initial-opens_at": "2030-01-01T00:00"}
        signed_in(is_staff=True, is_superuser=True).post("/manage/test/settings/", **fields)
        send()
    assert Invitee.objects.get().mails_sent == 1
    Invitee.objects.update(mailed_at=timezone.now() - timedelta(days=2))
    erase_expired()
    assert not Invitee.objects.exists()


@pytest.mark.parametrize("failure", [None, MailFailure("451 Later", is_permanent=False)])
def test_stopping_holds_for_the_mail_in_flight(journey, invite, failure):
    invite(people("ana"), "--remind", "3")
    in_flight = sending._take_next()
    inviting.stop_mail(journey)
    sending._record(in_flight, failure)
    assert Invitee.objects.get().due_at is None


def test_the_operators_words_can_have_the_name(invite, send):
    invite(
        "email,name\nana@example.org,Ana\nben@example.org,",
        "--subject",
        "Soon, {name}",
        "--message",
        "Dear {Name},\n\nCome.",
    )
    mails = send()
    assert (mails["ana"]["Subject"], mails["ben"]["Subject"]) == ("Soon, Ana", "Soon")
    assert mails["ana"].get_body(["plain"]).get_content().startswith("Dear Ana,")
