import pytest

from chat.engine.agents.ask_user import AskUserForm
from chat.engine.errors import Refusal
from tests.support.interviewer import card
from tests.support.talk import form

SHOWN = {
    "options": [{"label": "Red"}, {"label": "Blue"}],
    "fieldName": "colour",
    "multiSelect": False,
    "allowOther": True,
    "allowSkip": False,
}


@pytest.mark.parametrize(
    ("shown", "fields", "result"),
    [
        ({}, {"selected": ["Red", "Red"]}, {"selected": ["Red"]}),
        ({}, {"other": " Teal\x00 "}, {"selected": [], "other": "Teal\ufffd"}),
        ({}, {"selected": "Red", "other": "but dark"}, {"selected": ["Red"], "other": "but dark"}),
        ({"multiSelect": True}, {"selected": ["Blue", "Red"]}, {"selected": ["Red", "Blue"]}),
        ({"allowSkip": True}, {"selected": "Red", "skip": "1"}, {"selected": [], "skipped": True}),
    ],
)
def test_the_result_holds_the_picks_in_the_cards_order_and_whatever_was_typed(shown, fields, result):
    answer = AskUserForm(form(**fields), shown=SHOWN | shown)
    assert answer.is_valid()
    assert answer.result() == {"fieldName": "colour", **result}


@pytest.mark.parametrize(
    ("shown", "fields", "problem"),
    [
        ({}, {"selected": "Green"}, "That is not one of the options on this card."),
        ({"allowOther": False}, {"other": "Green"}, "That is not one of the options on this card."),
        ({}, {"selected": ["Red", "Blue"]}, "Pick just one option."),
        ({}, {"skip": "1"}, "This question cannot be skipped."),
        ({}, {"other": "  "}, "Pick an option, or type your own."),
        ({"allowOther": False}, {}, "Pick an option."),
    ],
)
def test_what_the_card_did_not_offer_is_refused(shown, fields, problem):
    assert AskUserForm(form(**fields), shown=SHOWN | shown).non_field_errors() == [problem]


@pytest.mark.parametrize(
    ("pick", "length", "problem"), [("Green", 0, "not one of"), ("Red", 20_001, "20,000")]
)
def test_a_refused_answer_leaves_the_card_open(claude, talk, pick, length, problem):
    claude.add(card())
    talk.say("Hi")
    with pytest.raises(Refusal, match=problem):
        talk.answer(pick, other="x" * length)
    assert (len(talk.cards), talk.conversation.active_run) == (1, None)


def test_the_card_drops_repeats_and_the_models_own_other(claude, talk):
    claude.add(card(options=["Dark\n red", "Dark red", "Other (please specify)", "Other shops"]))
    talk.say("Hi")
    assert [option["label"] for option in talk.cards[0].input["options"]] == ["Dark red", "Other shops"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["Other", "Something else"], "list real options"),
        (["Red", " "], "options.1.label"),
        (["Red"], "options"),
    ],
)
def test_a_card_with_nothing_to_pick_goes_back_to_the_model(claude, talk, options, problem):
    claude.add(card(options=options), "What colour?")
    talk.say("Hi")
    [result] = claude.prompts[1].results
    assert (result.is_error, problem in result.text, talk.cards) == (True, True, [])
