from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from django.db import transaction

from chat.conversations import Conflict, Conversation, Refusal
from chat.interview import journeys
from chat.interview.models import Journey
from chat.interview.signals import interview_completed
from tests.support.sheets import ask

QUESTIONS = [
    ask("name"),
    ask("age", "number", max=120),
    ask("height", "number"),
    ask("born", "date"),
    ask("wakes", "time"),
    ask("visit", "datetime"),
    ask("budget", "money"),
    ask("insured", "yes_no"),
    ask("teas", "choice", multi=True, options=[{"value": "g", "label": "Green"}, "Black"]),
    ask("unasked", when="{age} < 18"),
    {"key": "half", "type": "computed", "value": "{age} / 2"},
    ask("pets", "group", repeat={"max": 1}, questions=[ask("got", "date")]),
]
INTAKE = {"format": 2, "slug": "intake", "title": "Intake", "hidden": ["ref"], "questions": QUESTIONS}
VALUES = {
    "ref": "A1",
    "name": "skip",
    "age": 41,
    "height": Decimal("1.8"),
    "born": date(1985, 3, 4),
    "wakes": time(6, 30),
    "visit": datetime(2031, 6, 1, 9, tzinfo=UTC),
    "budget": {"amount": Decimal("99.50"), "currency": "EUR"},
    "insured": False,
    "teas": ["g"],
    "unasked": None,
}


@pytest.fixture
def results(transactional_db):
    heard = []

    def fail(**_):
        raise RuntimeError("A receiver's bug")

    def hear(result, **_):
        heard.append(result)

    interview_completed.connect(fail)
    interview_completed.connect(hear)
    yield heard
    interview_completed.disconnect(fail)
    interview_completed.disconnect(hear)


@pytest.fixture
def filled(member, talk_to, guided):
    journeys.publish({**INTAKE, "time_zone": "Asia/Tokyo"})
    talk = talk_to(journeys.start("intake", member, VALUES))
    talk.tap("Yes")
    talk.say("2020-05-06")
    return talk


def test_publishing_the_same_again_makes_no_version(db):
    versions = [journeys.publish(one).version for one in (INTAKE, INTAKE, {**INTAKE, "title": "New"})]

    assert versions == [1, 1, 2] and journeys.publish(INTAKE).url == "/j/intake/"
    with pytest.raises(journeys.InvalidJourney, match="title"):
        journeys.publish({"slug": "x", "questions": [ask("a")]})


def test_prefilled_values_come_back_typed_once_despite_a_receiver_that_raises(filled, results, member):
    filled.confirm()
    filled.confirm()

    [result] = results
    assert (result.id, result.slug, result.user_id) == (filled.id, "intake", member.pk)
    assert result.values == {**VALUES, "half": Decimal("20.5"), "pets": [{"got": date(2020, 5, 6)}]}
    assert isinstance(result.values["height"], Decimal)


def test_the_signal_waits_for_the_commit(filled, results):
    with transaction.atomic():
        filled.confirm()
        transaction.set_rollback(True)
    assert results == []

    with transaction.atomic():
        filled.confirm()
        assert results == []
    assert len(results) == 1


def test_a_value_that_does_not_fit_is_named_and_nothing_starts(db):
    journeys.publish(INTAKE)

    with pytest.raises(Refusal, match=r"(?s)age: .*120.*nmae: "):
        journeys.start("intake", prefill={"age": 200, "nmae": "Ann"})
    assert not Conversation.objects.exists()


def test_consent_and_closing_hold_and_a_key_finds_its_interview_whatever_has_changed(db):
    journeys.publish({**INTAKE, "consent": "I agree."})
    with pytest.raises(Refusal, match="has_consented"):
        journeys.start("intake")
    chat = journeys.start("intake", key="7", has_consented=True)
    journeys.publish({**INTAKE, "questions": [ask("other")]})
    Journey.objects.update(closed=True)

    assert journeys.start("intake", prefill={"age": 41}, key="7") == chat
    with pytest.raises(Conflict):
        journeys.start("intake", key="8")
