import json
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import permutations

import pytest
from django import forms
from django.utils import timezone
from procrastinate.contrib.django.models import ProcrastinateJob
from pydantic import BaseModel

from chat.engine.agents.cards import Card, CardForm
from chat.engine.commands import turns
from chat.engine.errors import Conflict, NotFound, Refusal
from chat.models import Run
from chat.testing import Hold, ToolUse, Turn
from tests.engine.workshop import at_once, saved, use
from tests.support.interviewer import card


def results(prompt):
    return [json.loads(result.text) for result in prompt.results]


def test_a_card_ends_the_run_and_its_answer_starts_the_next(claude, talk):
    claude.add(card("colour"), "Red it is.")
    talk.say("Hi")
    assert (talk.ending, talk.can_resume) == ("waiting", False)
    talk.tap("Red")
    assert results(claude.prompts[1]) == [{"fieldName": "colour", "selected": ["Red"]}]
    assert talk.shown == ["> Hi", "? Which one?", "Red it is."]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_several_cards_are_answered_in_any_order_and_the_loop_goes_on_once(claude, talk, order):
    claude.add(Turn(card("a"), card("b"), card("c")), "Thanks.")
    talk.say("Hi")
    cards = talk.cards
    for position in order:
        assert talk.conversation.active_run is None
        talk.answer("Red", card=cards[position])
    talk.run()
    assert [result["fieldName"] for result in results(claude.prompts[1])] == ["a", "b", "c"]
    assert Run.objects.count() == 2


def test_typing_past_closes_the_open_cards_at_once_and_keeps_the_answered_one(claude, talk):
    claude.add(Turn(card("a"), card("b")), "Fine.")
    talk.say("Hi")
    first, second = talk.cards
    talk.answer("Blue", card=first)
    talk.send("Never mind")
    assert [call.cause for call in talk.calls] == ["", "typed-past"]
    with pytest.raises(Conflict, match="has closed"):
        talk.answer("Red", card=second)
    talk.run()
    answered, passed = claude.prompts[1].results
    assert ("Blue" in answered.text, "typed a message" in passed.text, passed.is_error) == (True, True, False)
    assert claude.prompts[1].said == ["Never mind"]


def test_a_refused_message_leaves_the_card_open(claude, talk):
    claude.add(card())
    talk.say("Hi")
    with pytest.raises(Refusal):
        talk.send(" ")
    assert len(talk.cards) == 1


def test_text_that_was_waiting_closes_a_newer_card_as_not_seen(claude, talk):
    claude.add(card(hold=(hold := Hold())), "Green, then.")
    talk.send("Hi")
    worker = talk.start_worker()
    hold.reached.wait()
    talk.send("I like green")
    hold.release()
    worker.finish()
    assert claude.prompts[1].results[0].text.startswith("Not seen")
    assert talk.shown[-2:] == ["> I like green", "Green, then."]


def test_a_card_answered_while_a_tool_beside_it_runs_is_picked_up_by_that_run(claude, agent, talk):
    agent.hold = Hold()
    claude.add(Turn(card(), use("fetch")), "Both done.")
    talk.send("Hi")
    worker = talk.start_worker()
    agent.hold.reached.wait()
    talk.answer("Red")
    agent.hold.release()
    worker.finish()
    assert (talk.shown[-1], Run.objects.count()) == ("Both done.", 1)


def test_a_card_waits_thirty_days_and_the_model_then_learns_the_date(claude, talk, monkeypatch):
    claude.add(card(), "Welcome back.")
    talk.say("Hi")
    later = timezone.now() + timedelta(days=30)
    monkeypatch.setattr(timezone, "now", lambda: later)
    talk.resume()
    assert (len(talk.cards), Run.objects.count()) == (1, 1)
    talk.tap("Blue")
    assert talk.shown[-1] == "Welcome back."
    assert claude.prompts[1].notes == [f"Today is {timezone.localdate():%A %Y-%m-%d}."]


def test_twenty_simultaneous_answers_record_one_and_start_one_run(claude, talk):
    claude.add(card(), "Noted.")
    talk.say("Hi")
    jobs, [shown] = ProcrastinateJob.objects.count(), talk.cards
    refusals = at_once([partial(talk.answer, card=shown, other=str(number)) for number in range(20)])
    assert sum(isinstance(refusal, Conflict) for refusal in refusals) == 19
    assert (Run.objects.count(), ProcrastinateJob.objects.count()) == (2, jobs + 1)
    talk.run()
    assert results(claude.prompts[1])[0]["other"] == str(refusals.index(None))


def test_the_same_answer_again_is_accepted_and_does_nothing(claude, talk):
    claude.add(card(), "Noted.")
    talk.say("Hi")
    [shown] = talk.cards
    talk.tap("Red")
    talk.answer("Red", card=shown)
    assert Run.objects.count() == 2


@pytest.mark.parametrize("call_id", ["missing", "nul\x00", "server", "theirs"])
def test_only_a_card_of_this_conversation_can_be_answered(claude, talk, start_chat, call_id):
    claude.add(card(id="theirs"), Turn(card(), ToolUse("fetch", {"name": "it"}, id="server")))
    start_chat("workshop").say("Hi")
    talk.say("Hi")
    with pytest.raises(NotFound):
        turns.answer_card(talk.visitor, talk.id, call_id=call_id, data={"selected": ["Red"]})


class Booking(BaseModel):
    most_guests: int


class BookingForm(CardForm):
    day = forms.DateField()
    deposit = forms.DecimalField()
    guests = forms.IntegerField()

    def clean_guests(self):
        if self.cleaned_data["guests"] > self.shown["most_guests"]:
            raise forms.ValidationError("Too many guests.")
        return self.cleaned_data["guests"]


@dataclass(kw_only=True)
class BookingCard(Card):
    def on_answer(self, context, shown, result):
        context.user.groups.create(name=result["day"])
        if not result["guests"]:
            raise Refusal("Somebody must come.")


BOOKING = {"name": "book", "description": "Books a table.", "input_model": Booking, "form": BookingForm}


@pytest.fixture
def booking(claude, agent, start_chat):
    agent.tools = [BookingCard(**BOOKING)]
    claude.add(ToolUse("book", {"most_guests": 4}), "Booked.")
    talk = start_chat("workshop")
    talk.say("A table, please")
    return talk


def test_a_custom_card_gives_the_model_its_forms_values_as_json_and_acts_once(claude, booking):
    [shown] = booking.cards
    for _ in range(2):
        booking.answer(card=shown, day="2031-05-06", deposit="12.50", guests="2")
        booking.run()
    assert results(claude.prompts[1]) == [{"day": "2031-05-06", "deposit": "12.50", "guests": 2}]
    assert saved() == ["2031-05-06"]


@pytest.mark.parametrize(("guests", "problem"), [("5", "Too many"), ("x", "whole number"), ("0", "Somebody")])
def test_a_custom_card_that_refuses_an_answer_stays_open_and_writes_nothing(booking, guests, problem):
    with pytest.raises(Refusal, match=problem):
        booking.answer(day="2031-05-06", deposit="1", guests=guests)
    assert (len(booking.cards), saved()) == (1, [])


def test_what_a_custom_card_shows_is_stored_as_json(claude, agent, start_chat):
    agent.tools = [custom := Card(**BOOKING)]
    custom.show = lambda context, arguments: {"notice": timedelta(days=2), "room": "a\x00"}
    claude.add(ToolUse("book", {"most_guests": 4}))
    talk = start_chat("workshop")
    talk.say("A table, please")
    assert [shown.input for shown in talk.cards] == [{"notice": "P2D", "room": "a\ufffd"}]


def test_a_card_whose_tool_has_gone_can_still_be_typed_past(claude, agent, talk):
    claude.add(card(), "Red it is.")
    talk.say("Hi")
    agent.tools = []
    with pytest.raises(Conflict, match="type your answer"):
        talk.answer("Red")
    talk.say("Red")
    assert talk.shown[-1] == "Red it is."
