"""What the policy does with a message, as tables. None of this needs a database."""

import pytest

from chat.interview.interviewer.actions import Ask, End, LetModelSpeak, Review
from chat.interview.interviewer.events import Edited, Sent, TurnBegan, Undone
from chat.interview.interviewer.policy import next_action
from chat.interview.interviewer.state import Change, Offer
from tests.interview.interviewer.dialogue import Dialogue
from tests.support.sheets import ask

FIRM = ask("firm", label="Company name", question="What is your company’s name?", why="It heads the quote.")
BUDGET = ask("budget", "money", label="Budget", question="What is your monthly budget?")
GOAL = ask("goal", label="Goal", question="What is your goal?")
STORY = ask("story", "long_text", question="Tell us about the work.")
CHANNEL = ask("channel", "choice", question="Which channel do you use?", options=["TikTok", "Radio", "Post"])
CUSTOMER = ask("customer", "choice", options=["Shops", "Schools"], suggest=True)
PEOPLE = ask("people", "number", question="How many people are coming?", max=20)
DAY = ask("day", "date", question="Which day suits you?")
SMOKES = ask("smokes", "yes_no", question="Do you smoke?")
FIVE_HUNDRED = {"amount": "500", "currency": "USD"}
PARAGRAPH = "We fit out small shops, and our budget is tight because the last builder left halfway through."


def after_two_answers(*later):
    return Dialogue(FIRM, BUDGET, *later, name="Fernway").enter("Birch", FIVE_HUNDRED)


@pytest.mark.parametrize(
    ("question", "typed", "stored"),
    [
        (FIRM, "Birch & Sons", "Birch & Sons"),
        (FIRM, "birch ltd", "birch ltd"),
        (FIRM, "Birch, Inc.", "Birch, Inc."),
        (FIRM, "Studio, 54", "Studio, 54"),
        (FIRM, "3M", "3M"),
        (FIRM, "Head of Sales", "Head of Sales"),
        (STORY, "Pain in the morning", "Pain in the morning"),
        (
            STORY,
            f"Something is wrong with the roof. {PARAGRAPH}",
            f"Something is wrong with the roof. {PARAGRAPH}",
        ),
        (ask("age", "number", question="How old are you?"), "34 years", "34"),
        (STORY, PARAGRAPH, PARAGRAPH),
        (STORY, "A new roof", "A new roof"),
        (BUDGET, "about $900 a month", "$900"),
        (CHANNEL, "radio, please", "Radio"),
        (CHANNEL, "the second one", "Radio"),
        (CUSTOMER, "Dentists", "Dentists"),
        (PEOPLE, "four people", "4"),
        (DAY, "today", "16 June 2027"),
        (SMOKES, "nope", "No"),
    ],
)
def test_a_clean_value_is_stored_in_one_step_with_a_receipt(question, typed, stored):
    talk = Dialogue(question, GOAL).say(typed)

    assert (talk.answers, talk.receipts) == ({question["key"]: stored}, (question["key"],))
    assert talk.next == Ask("goal")


@pytest.mark.parametrize(
    ("question", "typed", "readings"),
    [
        (FIRM, "Our firm is called Birch Ltd", ["Birch Ltd", "Our firm is called Birch Ltd"]),
        (FIRM, "Probably Birch Ltd", ["Birch Ltd", "Probably Birch Ltd"]),
        (FIRM, "Hey You", ["Hey You"]),
        (FIRM, "Pets at Large", ["Pets at Large"]),
        (FIRM, "Birch, 6 years", ["Birch"]),
        (FIRM, "£150", ["£150"]),
        (STORY, "I need to go, I'll finish this later", ["I need to go, I'll finish this later"]),
        (SMOKES, "no problem", ["Yes", "No"]),
        (ask("pay", "money", question="What salary do you expect?"), "currently 80k", ["80,000"]),
        (ask("dose", "number", unit="mg"), "1g", ["1000 mg (1 g)"]),
        (BUDGET, "$24k a year", ["$2,000 a month ($24,000 a year)", "$24,000 a month"]),
        (BUDGET, "150 a week", ["650 a month (150 a week)", "150 a month"]),
        (CHANNEL, "is radio any good?", ["Radio"]),
        (CHANNEL, "radio or post", ["Radio", "Post"]),
        (CUSTOMER, "They are young families near us", ["They are young families near us"]),
        (PEOPLE, "me and my three friends", ["4", "3"]),
        (PEOPLE, "15 or 50", ["15"]),
        (DAY, "the 3rd please", ["3 July 2027", "3 June 2027"]),
    ],
)
def test_a_message_in_doubt_is_offered_and_stored_by_one_tap(question, typed, readings):
    talk = Dialogue(question, GOAL).say(typed)
    assert (talk.answers, talk.offered[: len(readings)]) == ({}, readings)

    talk.choose(0)
    assert (list(talk.answers), talk.next) == ([question["key"]], Ask("goal"))


@pytest.mark.parametrize(
    ("question", "typed", "remark"),
    [
        (CHANNEL, "my sister says TikTok is great but we never used it", "If it isn’t TikTok"),
        (PEOPLE, "not 4", "If it isn’t 4"),
        (PEOPLE, "a fair crowd", "What number"),
        (PEOPLE, "50", "no more than 20"),
        (DAY, "hello", "Hello!"),
    ],
)
def test_a_message_with_no_reading_gets_the_card_again(question, typed, remark):
    talk = Dialogue(question, GOAL).say(typed)

    assert (talk.answers, talk.next) == ({}, Ask(question["key"]))
    assert remark in talk.remark


@pytest.mark.parametrize(
    ("typed", "reply"),
    [
        ("Good morning", "Hello!"),
        ("one moment", "Take your time."),
        ("who is this", "“A test”, a form from Fernway. I’m a program"),
        ("who will see this?", "Your answers go to Fernway"),
        ("how much is left", "3 questions are left"),
        ("why do you ask?", "It heads the quote."),
        ("go back", "no earlier answer"),
        ("do I have to answer?", "This one is required"),
        ("how do I go back", "press Edit"),
        ("please delete my data", "Erase everything"),
        ("can I talk to a person", "contact Fernway"),
        ("can I stop?", "You can stop at any time."),
        ("what will the weather be?", "I can’t answer that"),
    ],
)
def test_an_aside_gets_a_true_reply_and_is_never_refused_as_a_name(typed, reply):
    talk = Dialogue(FIRM, BUDGET, GOAL, name="Fernway").say(typed)

    assert (talk.answers, talk.next.path, talk.offered[-1]) == ({}, "firm", typed)
    assert reply in talk.remark


def test_how_much_is_left_is_a_most_while_a_question_may_not_apply():
    talk = Dialogue(SMOKES, {**PEOPLE, "when": "{smokes}"}).say("how many more questions?")

    assert talk.remark.startswith("Up to 2 questions")


def test_one_message_can_answer_several_questions_by_one_tap():
    talk = Dialogue(FIRM, BUDGET, GOAL).say("Birch, and the budget is $900")
    assert (talk.answers, talk.offered[:2]) == ({}, ["Company name: Birch · Budget: $900", "Birch"])

    talk.choose(0)
    assert (talk.answers, talk.next) == ({"firm": "Birch", "budget": "$900"}, Ask("goal"))


@pytest.mark.parametrize(
    ("reply", "answers", "coming"),
    [
        ("yes", {"firm": "Birch"}, "budget"),
        ("Birch", {"firm": "Birch"}, "budget"),
        ("the second one", {"firm": "It's Birch"}, "budget"),
        ("no", {}, "firm"),
        ("something else", {}, "firm"),
        ("Alder", {"firm": "Alder"}, "budget"),
    ],
)
def test_an_offer_can_be_answered_by_typing(reply, answers, coming):
    talk = Dialogue(FIRM, BUDGET).say("It's Birch", reply)

    assert (talk.answers, talk.next) == (answers, Ask(coming))


@pytest.mark.parametrize(
    ("question", "back"), [(FIRM, "ok"), (FIRM, "yes"), (SMOKES, "ok"), (SMOKES, "right")]
)
def test_coming_back_from_a_pause_stores_nothing(question, back):
    assert Dialogue(question, BUDGET).say("hold on", back).answers == {}


def test_a_yes_to_a_correction_is_not_the_answer_to_a_yes_or_no_question():
    talk = after_two_answers(SMOKES).say("make the budget 800", "yes")

    assert (talk.answers, talk.next) == ({"firm": "Birch", "budget": "$800"}, Ask("smokes"))


def test_a_day_that_is_typed_at_an_offer_of_days_is_not_a_buttons_place():
    assert Dialogue(DAY, GOAL).say("the 9th please", "the 2nd").offered[0] == "2 July 2027"


@pytest.mark.parametrize("open_question", [GOAL, STORY, DAY])
@pytest.mark.parametrize("typed", ["oops, I meant 950", "please make the budget $950"])
def test_a_correction_is_offered_and_is_not_the_next_answer(open_question, typed):
    talk = after_two_answers(open_question).say(typed)
    assert (talk.answers, talk.offered[0]) == ({"firm": "Birch", "budget": "$500"}, "Change Budget to $950")

    talk.choose(0)
    assert (talk.answers, talk.next) == ({"firm": "Birch", "budget": "$950"}, Ask(open_question["key"]))


def test_an_offer_does_not_put_a_whole_question_inside_a_sentence():
    asked = "What is your budget?"
    budget = {"key": "budget", "type": "money", "label": asked, "question": asked}
    talk = Dialogue(budget, DAY).say("$500", "oops, I meant 950")
    assert talk.offered[0] == "What is your budget? $950"


@pytest.mark.parametrize("typed", ["take me back", "the budget was wrong"])
def test_going_back_brings_the_earlier_card_and_then_goes_on(typed):
    assert after_two_answers(DAY).say(typed).next == Ask("budget")

    talk = after_two_answers(GOAL).say(typed)
    assert talk.offered == ["Edit Budget", typed]
    assert talk.choose(0).next == Ask("budget")
    assert (talk.say("$700").answers["budget"], talk.next) == ("$700", Ask("goal"))


def test_a_value_typed_after_asking_to_go_back_is_not_taken_for_the_open_question():
    talk = after_two_answers(GOAL).say("go back", "700")

    assert (talk.offered, "goal" in talk.answers) == (["Change Budget to $700", "700"], False)


@pytest.mark.parametrize("typed", ["looks good", "add the Ltd", "£120 a night", "skip"])
def test_a_remark_does_not_replace_a_text_that_was_brought_back(typed):
    assert Dialogue(FIRM, DAY).enter("Birch").say("go back", typed).answers == {"firm": "Birch"}


def test_a_label_that_the_open_question_shares_changes_nothing_without_a_tap():
    referee = ask("referee", "email", question="Your referee’s email?")
    talk = Dialogue(ask("email", "email"), referee).enter("a@example.org").say("Email: b@example.org")

    assert talk.answers["email"] == "a@example.org"


@pytest.mark.parametrize("typed", ["never mind", "skip"])
def test_an_answer_that_was_brought_back_can_be_left_as_it_is(typed):
    talk = after_two_answers(DAY).say("go back", typed)

    assert (talk.answers["budget"], talk.next) == ("$500", Ask("day"))


@pytest.mark.parametrize(
    "remark",
    [
        "Company name looks right to me",
        "Company name: looks fine",
        "Company name: Wrong",
        "Company name: Needs changing",
        "Company name: Confirmed",
        "Budget: not sure",
        "no",
        "Company name is what my partner chose",
        "Budget 700 would be nice",
        "the name is Alder",
        "thanks a lot",
    ],
)
def test_a_remark_at_the_review_changes_nothing_without_a_tap(remark):
    talk = after_two_answers().say(remark)

    assert (talk.changes, talk.answers) == ([], {"firm": "Birch", "budget": "$500"})


@pytest.mark.parametrize(
    ("typed", "key", "value"), [("Budget: $700", "budget", "$700"), ("company name: Alder", "firm", "Alder")]
)
def test_a_label_and_a_value_change_an_answer_at_once(typed, key, value):
    talk = after_two_answers().say(typed)

    assert (talk.answers[key], talk.receipts, talk.next) == (value, (key,), Review())


def test_an_offer_does_not_outlive_a_change_to_the_answers():
    talk = after_two_answers(GOAL).say("oops, I meant 950")
    talk.happen(Edited(Change(path="budget", value={"amount": "20", "currency": "USD"})))

    assert (talk.next, talk.choose(0).answers["budget"]) == (Ask("goal"), "$20")


def test_an_undone_answer_is_asked_for_before_any_later_one():
    talk = after_two_answers(GOAL).happen(Undone(Change(path="firm", state="open")))

    assert (talk.answers, talk.next) == ({"budget": "$500"}, Ask("firm"))


def test_an_ending_that_is_reached_early_ends_it():
    ending = {"key": "sorry", "type": "ending", "when": "{smokes}", "text": "Sorry."}

    assert Dialogue(SMOKES, ending, GOAL).say("yes").next == End("sorry")
    assert Dialogue(SMOKES, ending, GOAL).say("no", "More sales").next == Review()


@pytest.mark.parametrize(
    ("pace", "sent", "has_model", "coming"),
    [
        ("quick", [], True, Ask),
        ("quick", [Sent("radio")], True, LetModelSpeak),
        ("quick", [Sent("radio or post")], False, Offer),
        ("model", [], True, LetModelSpeak),
        ("model", [], False, Ask),
    ],
)
def test_the_model_speaks_only_when_there_is_one_and_it_is_needed(pace, sent, has_model, coming):
    state = Dialogue(CHANNEL, GOAL, pace=pace).state

    assert isinstance(next_action(state, TurnBegan(sent, has_model)).next, coming)


def test_the_policy_changes_nothing_that_it_is_given():
    state = Dialogue(FIRM, BUDGET).state
    before = state.model_dump()

    first, second = (next_action(state, TurnBegan([Sent("Birch")])) for _ in range(2))

    assert (first.changes, first.next) == (second.changes, second.next)
    assert (state.model_dump(), state.sheet.settled) == (before, [])


@pytest.mark.parametrize(
    "typed",
    [
        *["A long wait", "The wait", "wait times", "No wait at all", "I had to wait 2 hours", "My back"],
        *[
            "The wait was 40 minutes",
            "this morning",
            "they had to cancel",
            "It won't stop",
            "Nobody would help",
        ],
    ],
)
def test_the_words_of_an_aside_in_an_account_are_an_answer(typed):
    assert Dialogue(PEOPLE, STORY, GOAL).enter(4).say(typed).answers == {"people": "4", "story": typed}


@pytest.mark.parametrize(
    "typed",
    ["wait 5 minutes", "can you wait", "just give me a minute", "baby crying hang on", "I was out, wait"],
)
def test_a_request_to_wait_is_still_not_stored(typed):
    assert Dialogue(STORY, GOAL).say(typed).answers == {}


def test_a_duration_is_an_answer_only_where_one_is_asked_for():
    how_long = ask("delay", "long_text", question="How long did it take?")
    assert Dialogue(how_long, GOAL).say("five minutes").answers == {"delay": "five minutes"}
    assert Dialogue(how_long, GOAL).say("wait five minutes").answers == {}
    assert Dialogue(STORY, GOAL).say("five minutes").answers == {}


@pytest.mark.parametrize("typed", ["no thanks", "No, thank you."])
def test_a_polite_no_answers_only_a_question_that_takes_a_no(typed):
    more = ask("more", "long_text", question="Anything else?")
    assert Dialogue(more, GOAL).say(typed).answers == {"more": typed}
    assert Dialogue(STORY, GOAL).say(typed).answers == {}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("I don't eat meat", "Meat"), ("no nuts", "Nuts"), ("no meat or nuts", "Meat, Nuts")],
)
def test_a_not_that_echoes_the_question_does_not_turn_an_option_down(typed, offered):
    options = ["Meat", "Nuts", "I eat everything"]
    diet = {"key": "diet", "type": "choice", "multi": True, "options": options}
    talk = Dialogue({**diet, "question": "What do you not eat?"}).say(typed)
    assert (talk.answers, talk.offered[0]) == ({}, offered)


def test_approval_at_the_review_is_pointed_to_confirm():
    talk = Dialogue(DAY).enter("2027-07-02").say("yes that's right")
    assert talk.remark == "When your answers are right, press Confirm to send them."
