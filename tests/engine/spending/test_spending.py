from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from chat.engine.access.visitors import Visitor
from chat.engine.commands import turns
from chat.engine.core.model import ModelError, Usage
from chat.engine.spending import ledger
from chat.engine.spending.alerts import send_alert
from chat.engine.spending.caps import Cap, caps_for_user
from chat.interview.reports.writer import write_report
from chat.interview.respondent import commands as interview_commands
from chat.models import Account, CapAlert, Conversation
from chat.testing import ErrorEvent, Hold, HttpError, Turn
from tests.interview.questions import KIND, NAME
from tests.support.interviewer import interviewer
from tests.support.jobs import work_once
from tests.support.server import wait_for
from tests.support.talk import Talk, new_guest, publish_journey
from tests.web.views.people import signed_in


def account(scope="site"):
    return Account.objects.get(scope=scope)


@pytest.fixture
def priced(settings):
    settings.JOURNEY_PRICES = {
        settings.JOURNEY_MODEL: {"input": 4, "output": 20, "cache_read": 0.4, "cache_write": 5}
    }


def test_a_call_is_reserved_before_and_settled_after(claude, start_chat, priced):
    hold = Hold()
    claude.add(Turn(hold, "Hi", usage=Usage(1000, 100)))
    talk = start_chat()
    talk.send("Hello")
    worker = talk.start_worker()
    hold.reached.wait()
    assert account().reserved_tokens > 16_000 and account().reserved_cost > Decimal("0.32")
    hold.release()
    worker.finish()
    totals = Account.objects.values_list("tokens", "cost", "reserved_tokens", "reserved_cost")
    assert list(totals) == [(1100, Decimal("0.006"), 0, 0)] * 3


def test_parallel_reservations_cannot_overshoot(transactional_db, settings):
    settings.JOURNEY_SITE_TOKENS = 1000

    def reserve(number):
        try:
            with suppress(ModelError):
                return ledger.reserve([Cap("user", str(number)), Cap("site")], 300, Decimal(0))
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        assert len(list(filter(None, threads.map(reserve, range(16))))) == 3
    assert (account().reserved_tokens, Account.objects.filter(scope="user").count()) == (900, 3)


def test_a_dropped_try_counts_and_a_refused_one_does_not(claude, start_chat):
    hold = Hold()
    claude.add(HttpError(529), Turn("Some words " * 20, hold, ErrorEvent()), Turn("Hi", usage=Usage(10, 1)))
    talk = start_chat()
    talk.send("Hello")
    worker = talk.start_worker()
    wait_for(lambda: talk.draft == "Some words " * 20)
    hold.release()
    worker.finish()
    assert account().tokens == claude.usage.total - 1 + 55  # The words that arrived replace a count of one.
    assert account().reserved_tokens == 0


def test_a_stopped_call_counts(claude, start_chat):
    claude.add(Turn("Some words " * 20, Hold()))
    talk = start_chat()
    talk.send("Hello")
    worker = talk.start_worker()
    wait_for(lambda: talk.draft)
    turns.stop_run(talk.visitor, talk.id)
    worker.cancel()
    assert account().tokens > 50 and account().reserved_tokens == 0


def test_a_report_counts_against_its_interview(claude, start_journey):
    claude.add(interviewer)
    talk = start_journey(KIND, report={"title": "Plan", "sections": [{"title": "Idea"}]})
    talk.tap("Retail")
    interview_commands.confirm(talk.visitor, talk.id, revision=1)
    work_once(talk.loop, write_report)
    assert account("interview").tokens == account("journey").tokens > 0


@pytest.mark.parametrize("cap", ["INTERVIEW_USD", "NETWORK_TOKENS", "JOURNEY_USD", "SITE_TOKENS"])
def test_at_any_cap_an_interview_goes_on_in_guided_mode(claude, start_journey, settings, priced, cap):
    setattr(settings, f"JOURNEY_{cap}", 0.01)
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    assert (talk.answers, talk.conversation.interview.guided, claude.requests) == (
        {"name": "Acme"},
        "limit",
        [],
    )


def test_at_a_cap_a_chat_says_why_and_staff_are_told_once(claude, start_chat, settings, mailbox):
    settings.JOURNEY_USER_TOKENS = 100
    admin = signed_in(is_staff=True, is_superuser=True, email="admin@example.org")
    talk = start_chat()
    for text in ("Hello", "Hello?"):
        talk.say(text)
    work_once(talk.loop, send_alert)
    assert "A spending limit" in admin.get(f"/c/{talk.id}/").text
    assert admin.get("/admin/").text.count("JOURNEY_USER_TOKENS") == 1
    assert [recipients for recipients, _ in mailbox.received] == [["admin@example.org"]]


def test_visitors_cannot_use_up_the_staffs_share(transactional_db, settings):
    settings.JOURNEY_SITE_TOKENS = 1000
    member, staff = signed_in().user, signed_in(is_staff=True).user
    ledger.reserve(caps_for_user(member), 800, Decimal(0))
    with pytest.raises(ModelError, match="public"):
        ledger.reserve(caps_for_user(member), 1, Decimal(0))
    assert ledger.reserve(caps_for_user(staff), 200, Decimal(0))


def test_guests_of_one_ipv6_network_share_an_account(claude, worker_loop, transactional_db):
    claude.add(interviewer)
    version = publish_journey(NAME, KIND)
    for address in ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"):
        visitor = Visitor(new_guest().user, new_guest().guest, address)
        Talk(worker_loop, visitor, interview_commands.start_interview(visitor, version=version)).say("Acme")
    assert Account.objects.filter(scope="network").count() == 2


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])  # One is always on another date.
def test_a_day_is_the_sites_whatever_the_persons_time_zone(start_chat, claude, settings, zone):
    talk = start_chat()
    Conversation.objects.update(time_zone=zone)
    claude.add("Hello.")
    talk.say("Hi")
    settings.JOURNEY_SITE_TOKENS = 1
    talk.say("Again")

    for model in [Account, CapAlert]:
        assert {row.day for row in model.objects.all()} == {timezone.now().date()}
