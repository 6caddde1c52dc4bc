"""The limits on what one guest can send, and have sent back."""

import pytest

from chat.conversations import Refusal, TooMany
from chat.engine.access import text_limits
from chat.interview.respondent import commands
from tests.interview.questions import BUDGET, KIND, NAME, SEATS
from tests.support.dom import parse
from tests.web.views.people import Person


def test_a_page_of_long_messages_is_short_and_leads_to_all_the_rest(claude, start_chat, member):
    claude.add(lambda prompt: "Yes.")
    talk, person = start_chat(), Person(member)
    for number in range(6):
        talk.say(f"{number}".ljust(15_000, '"'))

    path, said = f"/c/{talk.id}/", []
    while path:
        html = person.get(path).text
        assert len(html) < 250_000
        said = [bubble.text[0] for bubble in parse(html).all(".bubble")] + said
        path = (link := parse(html).find("#earlier").find("a")) and link.attributes["href"]
    assert said == list("012345")


def test_messages_cannot_pile_up_behind_a_reply(claude, start_journey):
    claude.add(lambda prompt: "Noted.")
    talk = start_journey(NAME)
    for _ in range(10):
        talk.send("a" * 20_000)

    with pytest.raises(TooMany, match="wait for it"):
        talk.send("One more")
    talk.run()
    talk.send("One more")


def test_a_guests_conversation_fills_up_and_its_card_still_works(start_journey, monkeypatch):
    monkeypatch.setattr(text_limits, "MAX_GUEST_LENGTH", 10)
    talk = start_journey(BUDGET)
    talk.say("hello")

    with pytest.raises(Refusal, match="is full"):
        talk.say("hello again")
    talk.tap("Over $1,000")
    assert list(talk.answers) == ["budget"]


def test_edits_count_as_messages(start_journey, settings):
    settings.JOURNEY_MESSAGES_PER_MINUTE = 2
    talk = start_journey(NAME)
    talk.correct("name", text="One")
    talk.correct("name", text="Two")

    with pytest.raises(TooMany):
        talk.correct("name", text="Three")
    assert talk.answers == {"name": "Two"}


def test_a_days_edits_are_limited_but_not_those_of_staff(start_journey, monkeypatch):
    monkeypatch.setattr(commands, "MAX_EDITS_A_DAY", 1)
    talk = start_journey(NAME)
    talk.correct("name", text="One")

    with pytest.raises(TooMany, match="tomorrow"):
        talk.correct("name", text="Two")
    commands.correct_as_staff(talk.id, key="name", text="Three")
    assert talk.answers == {"name": "Three"}


def test_an_interview_that_is_reopened_again_and_again_can_be_confirmed_only_so_often(
    start_journey, monkeypatch
):
    monkeypatch.setattr(commands, "MAX_CONFIRMS_A_DAY", 1)
    talk = start_journey(KIND, SEATS)
    talk.tap("Retail")
    commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)
    talk.correct("kind", selected="B2B SaaS")
    talk.correct("seats", text="4")

    with pytest.raises(TooMany, match="many times"):
        commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)


def test_a_card_counts_as_a_message_only_if_it_stores_nothing(start_journey, settings):
    settings.JOURNEY_MESSAGES_PER_MINUTE = 1
    talk = start_journey(NAME, BUDGET)
    talk.tap(text="Acme")
    talk.tap(other="lots")

    with pytest.raises(TooMany):
        talk.tap(other="lots")
    talk.tap("Over $1,000")
    assert list(talk.answers) == ["name", "budget"]
