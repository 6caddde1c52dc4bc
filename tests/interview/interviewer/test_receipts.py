"""Receipts and Undo, through the page's own forms."""

import pytest

from chat.conversations import Refusal
from chat.interview.respondent.commands import confirm, start_interview
from tests.interview.questions import BUDGET, KIND, NAME, SEATS, SITE
from tests.support.dom import parse
from tests.support.interviewer import record
from tests.support.talk import Talk, publish_journey
from tests.web.views.people import guest


@pytest.fixture
def start_journey(worker_loop, transactional_db):
    def start(*questions):
        person = guest()
        talk = Talk(
            worker_loop, person.visitor, start_interview(person.visitor, version=publish_journey(*questions))
        )
        talk.person = person
        return talk

    return start


def receipts(talk):
    page = parse(talk.person.get(f"/c/{talk.id}/").text)
    return [item for shown in page.all(".recorded") for item in shown.all("li")]


def press_undo(talk, receipt):
    form = receipt.find("form")
    response = talk.person.post(
        form.attributes["action"], htmx=True, receipt=form.find("button").attributes["value"]
    )
    assert response.status_code < 400
    talk.run()


def test_a_receipt_shows_the_value_and_not_the_words(start_journey):
    talk = start_journey(BUDGET, SITE, KIND)
    talk.say("about five grand")
    talk.say("acme.com")
    talk.tap("Retail")

    assert [one.text for one in receipts(talk)] == ["Budget: 5,000 Undo", "Site: https://acme.com Undo"]


def test_undo_takes_the_answer_out_of_the_export_and_asks_again(start_journey):
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    press_undo(talk, receipts(talk)[0])

    assert (talk.answers, [card.input["fieldName"] for card in talk.cards]) == ({}, ["name"])
    assert [one.text for one in receipts(talk)] == ["Company name: Acme No longer saved"]


def test_undo_of_a_correction_puts_back_the_answer_before_it(start_journey):
    talk = start_journey(BUDGET, NAME)
    talk.tap("Under $1,000")
    before = talk.answers
    talk.say("Budget: $8k")
    press_undo(talk, receipts(talk)[0])

    assert (talk.answers, talk.shown[-1]) == (before, "? Name?")


def test_an_undo_that_is_sent_twice_or_from_an_old_tab_does_nothing_more(start_journey):
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    [stale] = receipts(talk)
    press_undo(talk, stale)
    talk.say("Apex")
    press_undo(talk, stale)

    assert talk.answers == {"name": "Apex"}


def test_undo_closes_a_question_that_the_answer_had_opened(start_journey):
    talk = start_journey(KIND, SEATS)
    talk.say("b2b saas")
    talk.say("40")
    press_undo(talk, receipts(talk)[0])

    assert (talk.answers, talk.conversation.interview.status) == ({}, "in_progress")
    talk.tap("Retail")
    assert (talk.answers, talk.conversation.interview.status) == ({"kind": "Retail"}, "review")


@pytest.mark.parametrize("by", ["offer", "model"])
def test_a_tapped_reading_and_a_models_record_have_the_same_receipt(start_journey, request, by):
    if by == "model":
        request.getfixturevalue("claude").add(record(("name", "Acme"), next="site", say="Site?"))
    talk = start_journey(NAME, SITE)
    talk.say("It's Acme")
    if by == "offer":
        talk.tap("Acme")
    [receipt] = receipts(talk)
    assert receipt.text == "Company name: Acme Undo"

    press_undo(talk, receipt)
    assert (talk.answers, talk.shown[-1]) == ({}, "? Name?")


def test_the_same_value_again_has_no_receipt_of_its_own(start_journey):
    talk = start_journey(KIND, SITE)
    talk.tap("Retail")
    talk.say("go back")
    talk.say("retail")

    assert (receipts(talk), talk.shown[-1]) == ([], "? Site?")


def test_undo_does_not_take_back_an_interview_that_was_confirmed(start_journey):
    talk = start_journey(NAME)
    talk.say("Acme")
    confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)

    with pytest.raises(Refusal, match="use Edit"):
        talk.undo("name")
    talk.say("thanks, bye")
    assert "Your answers are in" in talk.shown[-1]


def test_words_from_a_page_that_is_behind_do_not_answer_a_question_that_it_never_showed(start_journey):
    talk = start_journey(NAME, {"key": "town", "question": "Town?"})
    talk.say("Acme")
    fields = parse(talk.person.get(f"/c/{talk.id}/").text).find("#composer").all("input")
    [seen] = [field.attributes["value"] for field in fields if field.attributes.get("name") == "seen"]
    talk.undo("name")
    talk.send("Leeds", seen=int(seen))
    talk.run()

    assert (talk.answers, talk.shown[-1]) == ({}, "? Name?")
