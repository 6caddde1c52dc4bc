import pytest

from chat.testing import Prompt, Turn
from tests.interview.questions import BUDGET, CHANNELS, KIND, NAME, SEATS, SITE
from tests.support.interviewer import record


def test_one_sentence_fills_three_answers_in_one_model_call(claude, start_journey):
    answers = ("name", "acme", "Acme"), ("kind", "B2B SaaS"), ("budget", "about 5k a month", "5000")
    claude.add(record(*answers, next="site", say="Site?"))
    talk = start_journey(NAME, SITE, KIND, BUDGET)
    talk.say("We're Acme, B2B SaaS, about  5k a month")
    assert talk.answers == {
        "name": "Acme",
        "kind": "B2B SaaS",
        "budget": {"amount": "5000", "currency": None},
    }
    said = dict(talk.conversation.interview.answers.values_list("key", "said"))
    assert said == {"name": "Acme", "kind": "B2B SaaS", "budget": "about  5k a month"}
    assert (talk.shown[-1], len(claude.requests)) == ("? Site?", 1)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (("budget", "a million dollars", "$1,000,000"), "never said that"),
        (("budget", "", "$5"), "never said that"),
        (("budget", "lots"), "unclear"),
        (("seats", "lots", 5), "does not apply"),
        (("colour", "lots"), "no such question"),
    ],
)
def test_a_bad_answer_is_rejected_and_its_reply_hidden_while_the_good_one_is_kept(
    claude, start_journey, answer, reason
):
    claude.add(record(("name", "Acme"), answer, say="All noted!"), record(next="site", say="Site?"))
    talk = start_journey(NAME, SITE, KIND, SEATS, BUDGET)
    talk.say("Acme, with lots to spend")
    [result] = Prompt.from_body(claude.requests[1]).results
    assert result.is_error and reason in result.text
    assert talk.answers == {"name": "Acme"}
    assert "All noted!" not in talk.shown


def test_a_quote_may_straighten_quotation_marks(claude, start_journey):
    claude.add(record(("name", "Jo's Bar"), say="Done."))
    talk = start_journey(NAME)
    talk.say("It’s Jo’s Bar")
    assert talk.conversation.interview.answers.get().said == "Jo’s Bar"


def test_lists_booleans_and_numbers_are_taken_as_values(claude, start_journey):
    answers = (
        ("channels", "social and radio", ["Social, paid", "Radio"]),
        ("paid", "yes", True),
        ("share", "2.5", 2.5),
    )
    claude.add(record(*answers, say="Done."))
    paid, share = (
        {"key": k, "type": t, "question": "?"} for k, t in [("paid", "yes_no"), ("share", "number")]
    )
    talk = start_journey(CHANNELS, paid, share)
    talk.say("social and radio; yes; 2.5")
    assert talk.answers == {"channels": ["Social, paid", {"other": "Radio"}], "paid": True, "share": 2.5}


def test_an_answer_can_open_a_question_that_the_same_call_answers(claude, start_journey):
    claude.add(record(("seats", "40"), ("kind", "b2b saas"), say="Done."))
    talk = start_journey(KIND, SEATS)
    talk.say("b2b saas with 40 seats")
    assert talk.answers == {"kind": "B2B SaaS", "seats": 40}


def test_a_settled_answer_changes_only_by_a_tap_and_keeps_its_history(claude, start_journey):
    claude.add(record(("name", "Acme"), say="Done."), record(("name", "Apex"), say="Changed."))
    talk = start_journey(NAME)
    talk.say("Acme")
    talk.say("sorry, Apex")
    assert (talk.answers, talk.offered) == ({"name": "Acme"}, ["Change Company name to Apex", "Keep Acme"])
    assert "Changed." not in talk.shown
    talk.tap(button="0")
    answer = talk.conversation.interview.answers.get()
    assert [change.value for change in answer.history.all()] == ["Acme", "Apex"]


def test_a_required_question_takes_dont_know_only_after_the_person_has_been_told_why(claude, start_journey):
    unknown = {"key": "name", "said": "no idea", "state": "unknown"}
    claude.add(record(unknown), record(unknown), record(next="name", say="It helps. Name?"))
    talk = start_journey(NAME)
    talk.say("no idea")
    assert talk.answers == {}
    claude.add(Turn(record(unknown, say="Fine.")))
    talk.say("really, no idea")
    assert talk.answers == {"name": "unknown"}


MONTHLY = {"key": "it", "type": "money", "question": "Budget?", "currency": "USD", "period": "month"}
COUNT = {"key": "it", "type": "number", "question": "How many?"}


@pytest.mark.parametrize(
    ("question", "typed", "cited", "value", "offered"),
    [
        (COUNT, "we are 12", "12", 21, ["21", "12"]),
        (COUNT, "me and the twins", "me and the twins", 3, ["3"]),
        (COUNT, "certainly not 12", "12", 12, ["12"]),
        (COUNT, "Our 2012 office is gone. Certainly not 12", "12", 12, ["12"]),
        (COUNT, "me and my two kids", "two", 2, ["2", "3"]),
        (COUNT, "4 or 5", "4", 4, ["4", "5"]),
        (COUNT, "3, no wait, 4", "3", 3, ["3", "4"]),
        ({**COUNT, "unit": "kg"}, "I am 180cm", "180", 180, ["180 kg"]),
        (MONTHLY, "£70k", "70k", "70000", ["$70,000 a month"]),
        (MONTHLY, "45 an hour", "45", "45", ["$45 a month"]),
        ({**COUNT, "type": "yes_no"}, "I don't smoke", "smoke", True, ["Yes"]),
        ({**COUNT, "type": "yes_no"}, "hello there", "hello there", True, ["Yes"]),
        ({**KIND, "key": "it"}, "anything but retail", "retail", "Retail", ["Retail"]),
        ({**NAME, "key": "it"}, "I am not allergic to nuts", "nuts", "nuts", ["nuts"]),
        ({**NAME, "key": "it"}, "hang on", "hang on", "hang on", ["hang on"]),
        (MONTHLY, "$60k a year", "$60k", "60000", ["$60,000 a month", "$5,000 a month ($60,000 a year)"]),
        ({**KIND, "key": "it"}, "we are in retail", "retail", "Agency", ["Agency", "Retail"]),
        ({**NAME, "key": "it"}, "Acme", "Acme", "Acme Holdings", ["Acme Holdings", "Acme"]),
    ],
)
def test_a_value_that_the_cited_words_do_not_bear_out_is_offered(
    claude, start_journey, question, typed, cited, value, offered
):
    claude.add(record(("it", cited, value), say="Noted."))
    talk = start_journey(question, SITE)
    talk.say(typed)
    assert (talk.answers, talk.offered, len(claude.requests)) == ({}, offered, 1)
    assert "Noted." not in talk.shown


def test_the_model_may_match_words_to_an_option_that_the_reader_cannot(claude, start_journey):
    claude.add(record(("kind", "a corner shop", "Retail"), say="Done."))
    talk = start_journey(KIND)
    talk.say("we run a corner shop")
    assert talk.answers == {"kind": "Retail"}


def test_the_model_cannot_put_back_an_undone_answer_from_the_same_words(claude, start_journey):
    claude.add(record(("name", "Acme"), next="site", say="Site?"))
    talk = start_journey(NAME, SITE)
    talk.say("Acme")
    talk.undo("name")
    claude.add(record(("name", "Acme"), next="site", say="Site?"))
    talk.say("let me think")
    assert (talk.answers, talk.offered) == ({}, ["Acme"])


def test_the_model_cannot_consent_with_a_yes_to_another_question(claude, start_journey):
    claude.add(record(("it", "yes"), next="terms"), record(("terms", "yes"), say="Done."), "Do you agree?")
    talk = start_journey(
        {**COUNT, "type": "yes_no"}, {"key": "terms", "type": "consent", "question": "Agreed?"}
    )
    talk.say("yes")
    assert talk.answers == {"it": True}


def test_the_model_cannot_open_a_settled_question_and_answer_it_itself(claude, start_journey):
    talk = start_journey(NAME, SITE)
    claude.add(record(next="site", say="Site?"))
    talk.tap(text="Acme")
    claude.add(record(next="name"), record(("name", "Apex"), next="site", say="Site?"))
    talk.say("our rival is Apex")
    assert (talk.answers, talk.offered[-1]) == ({"name": "Acme"}, "Keep Acme")
