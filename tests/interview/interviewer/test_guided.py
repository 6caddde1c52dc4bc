import pytest

from chat.conversations import Refusal
from tests.interview.questions import BUDGET, KIND, NAME, SITE, labels
from tests.support.interviewer import interviewer


def test_typed_answers_are_stored_through_the_same_tool_as_the_models(start_journey):
    talk = start_journey(NAME, KIND)
    talk.say("Acme")
    talk.say("the second one")
    assert talk.answers == {"name": "Acme", "kind": "Retail"}
    calls = [(call.name, call.cause) for call in talk.conversation.calls.all()]
    assert calls == [("askUser", "typed-past"), ("recordAnswers", "")] * 2
    assert talk.shown[-1] == "That’s everything. Please look over your answers."


def test_an_unclear_answer_gets_a_question_and_then_a_way_out(start_journey):
    talk = start_journey(SITE, NAME)
    talk.say("acme")
    assert ".com" in talk.shown[-2] and "don’t know" not in talk.shown[-2]
    talk.say("acme")
    assert "don’t know" in talk.shown[-2]
    talk.say("don't know")
    assert (talk.answers, talk.shown[-1]) == ({"site": "unknown"}, "? Name?")


def test_a_required_question_explains_itself_once(start_journey):
    talk = start_journey(NAME, KIND)
    talk.say("skip")
    assert talk.answers == {} and "It heads the plan." in talk.shown[-2]
    talk.say("dunno")
    assert talk.answers == {"name": "unknown"}


def test_at_the_review_typing_only_corrects(start_journey):
    talk = start_journey(NAME)
    talk.say("Acme")
    talk.say("thanks a lot")
    assert talk.answers == {"name": "Acme"} and "press Confirm" in talk.shown[-1]
    talk.say("the name is Apex")
    talk.tap("Change Company name to Apex")
    assert (talk.answers, talk.shown[-1]) == ({"name": "Apex"}, "That’s updated.")


def test_two_messages_at_once_do_not_answer_a_question_that_was_not_yet_asked(start_journey):
    talk = start_journey(NAME, {"key": "about", "question": "About?"})
    talk.send("Acme")
    talk.send("hello there")
    talk.run()
    assert talk.answers == {"name": "Acme"}
    assert talk.shown[-1].endswith("About?")


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("We are called Acme", "Acme"),
        ("we’re Acme.", "Acme"),
        ("Hi, the company is named Acme Inc.", "Acme Inc."),
        ("Our name is “St. Anne’s Bakery”", "St. Anne’s Bakery"),
        ("Nous nous appelons Acme", "Acme"),
    ],
)
def test_words_that_only_introduce_a_name_are_left_out_of_it(start_journey, said, name):
    talk = start_journey(NAME)
    talk.say(said)
    assert talk.offered[0] == name
    talk.say("yes")
    answer = talk.conversation.interview.answers.get()
    assert (answer.value, answer.said) == (name, said)


def test_a_button_posts_its_number_and_only_one_that_is_on_the_card(start_journey):
    talk = start_journey(NAME, KIND, BUDGET)
    talk.say("We're Acme, B2B SaaS, about 5k")
    with pytest.raises(Refusal, match="not one of the options"):
        talk.answer(button="9")
    talk.tap(button="0")
    assert list(talk.answers.values()) == ["Acme", "B2B SaaS", {"amount": "5000", "currency": None}]


def test_something_else_brings_the_questions_own_card(start_journey):
    talk = start_journey(KIND, NAME)
    talk.say("retail or agency")
    assert labels(talk.cards[0])[-1] == "Something else"
    talk.tap("Something else")
    assert (talk.answers, labels(talk.cards[0])) == ({}, KIND["options"])


def test_a_card_that_was_brought_back_can_keep_its_answer(start_journey):
    talk = start_journey(KIND, BUDGET)
    talk.tap("Retail")
    talk.say("go back")
    assert talk.shown[-1] == "? Kind?"
    talk.tap(keep="on")
    assert (talk.answers, talk.shown[-1]) == ({"kind": "Retail"}, "? Budget?")


def test_a_model_that_joins_later_is_sent_a_valid_transcript_of_offers_and_undos(start_journey, request):
    talk = start_journey(NAME, SITE, KIND)
    talk.say("It's Acme")
    talk.tap("Acme")
    talk.undo("name")
    talk.say("hello")
    request.getfixturevalue("claude").add(interviewer)
    talk.say("Apex")
    assert (talk.answers, talk.shown[-2]) == ({"name": "Apex"}, "Thanks. Site?")


def test_the_receipt_for_no_more_entries_does_not_say_that_there_are_none(start_journey):
    group = {"key": "firms", "type": "group", "question": "Any firms?", "another": "Another?", "repeat": {}}
    talk = start_journey({**group, "questions": [NAME]})
    for text in ["yes", "Acme", "that's all"]:
        talk.say(text)
    [receipt] = talk.conversation.calls.last().output["recorded"]
    assert (receipt["label"], receipt["shown"]) == ("Another?", "No")
