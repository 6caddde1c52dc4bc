import pytest

from tests.interview.questions import BUDGET, KIND, NAME, SITE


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


def test_a_question_from_the_person_is_not_an_answer_unless_they_insist(start_journey):
    talk = start_journey(NAME)
    talk.say("Guess Who?")
    assert talk.answers == {} and "can’t answer questions" in talk.shown[-2]
    talk.say("Guess Who?")
    assert talk.answers == {"name": "Guess Who?"}


@pytest.mark.parametrize(
    "said",
    ["actually our budget is $8k", "Budget: $8k", "please change the budget to $8k", "make the budget $8k"],
)
def test_an_answer_is_corrected_by_saying_so(start_journey, said):
    talk = start_journey(BUDGET, NAME)
    talk.tap("Under $1,000")
    talk.say(said)
    assert talk.answers == {"budget": {"amount": "8000", "currency": "USD"}}
    assert talk.shown[-1] == "? Name?"


def test_an_answer_that_only_resembles_a_correction_is_not_one(start_journey):
    talk = start_journey(NAME, {"key": "about", "question": "About?"})
    talk.say("Acme")
    talk.say("Our company is a bakery")
    assert talk.answers == {"name": "Acme", "about": "Our company is a bakery"}


def test_at_the_review_typing_only_corrects(start_journey):
    talk = start_journey(NAME)
    talk.say("Acme")
    talk.say("thanks a lot")
    assert talk.answers == {"name": "Acme"} and "use Edit" in talk.shown[-1]
    talk.say("the name is Apex")
    assert (talk.answers, talk.shown[-1]) == ({"name": "Apex"}, "That’s updated.")


@pytest.mark.parametrize(
    ("said", "answers"),
    [
        (
            "We're Acme, B2B SaaS, about 5k a month",
            ["Acme", "B2B SaaS", {"amount": "5000", "currency": None}],
        ),
        ("Acme, Inc.", ["Acme, Inc."]),
        ("Studio, 54", ["Studio, 54"]),
    ],
)
def test_a_list_is_split_only_when_every_part_clearly_has_a_question(start_journey, said, answers):
    talk = start_journey(NAME, KIND, BUDGET)
    talk.say(said)
    assert list(talk.answers.values()) == answers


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
        ("We Are Otters", "We Are Otters"),
        ("Called to Serve", "Called to Serve"),
    ],
)
def test_words_that_only_introduce_a_name_are_left_out_of_it(start_journey, said, name):
    talk = start_journey(NAME)
    talk.say(said)
    answer = talk.conversation.interview.answers.get()
    assert (answer.value, answer.said) == (name, said)


def test_an_introduction_is_kept_where_no_name_was_asked_for(start_journey):
    talk = start_journey({"key": "about", "question": "About?"})
    talk.say("It's called fast shipping")
    assert talk.answers == {"about": "It's called fast shipping"}


def test_a_story_is_not_a_name_unless_they_insist(start_journey):
    talk, said = start_journey(NAME), "The Society for Putting Things on Top of Other Things"
    talk.say(said)
    assert talk.answers == {} and "just the name" in talk.shown[-2]
    talk.say(said)
    assert talk.answers == {"name": said}
