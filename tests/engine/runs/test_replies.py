"""Replies that are cut off, declined, malformed or endless."""

import json

import pytest

from chat.testing import Thinking, ToolUse, Turn
from tests.engine.workshop import saved, use
from tests.support.interviewer import card

OPTIONS = [{"label": "Red"}, {"label": "Blue"}]


def test_the_step_limit_pauses_and_continue_grants_as_many_again(claude, agent, talk):
    claude.add(lambda prompt: use("fetch"))
    talk.say("Go")
    assert (talk.ending, talk.can_resume, len(agent.done)) == ("step-limit", True, 4)
    talk.resume()
    talk.run()
    assert (talk.ending, len(agent.done)) == ("step-limit", 8)


def test_an_answer_to_a_card_restarts_the_count_of_steps(claude, talk):
    fetches = [use("fetch")] * 3
    claude.add(*fetches, card(), *fetches, "Done.")
    talk.say("Go")
    talk.tap("Red")
    assert (talk.ending, talk.shown[-1]) == ("done", "Done.")


def test_a_reply_at_its_length_limit_is_kept_and_can_be_continued(claude, talk):
    claude.add(Turn("Once upon", stop="length"), "a time.")
    talk.say("A story")
    assert (talk.ending, talk.can_resume) == ("truncated", True)
    talk.resume()
    talk.run()
    assert talk.shown == ["> A story", "Once upon", "a time."]


@pytest.mark.parametrize("call", [ToolUse("askUser", '{"question": "Whi'), use("save"), card()])
def test_a_call_that_was_cut_off_makes_no_card_and_does_not_run(claude, talk, call):
    claude.add(Turn(call, stop="length"), "Briefly, then.")
    talk.say("Go")
    [result] = claude.prompts[1].results
    assert (result.is_error, "cut off" in result.text) == (True, True)
    assert (talk.shown, saved()) == (["> Go", "Briefly, then."], [])


def test_options_that_arrive_as_a_string_of_json_are_decoded(claude, talk):
    claude.add(ToolUse("askUser", {"question": "Which?", "options": json.dumps(OPTIONS)}), "Good.")
    talk.say("Hi")
    talk.tap("Blue")
    assert talk.shown == ["> Hi", "? Which?", "Good."]


def test_options_that_are_broken_json_are_named_to_the_model_three_times_at_most(claude, talk):
    claude.add(lambda prompt: ToolUse("askUser", {"question": "Which?", "options": '[{"label": '}))
    talk.say("Hi")
    assert claude.prompts[1].results[0].text.startswith("options should be a list")
    assert (len(claude.requests), talk.conversation.last_run.failure) == (3, "invalid-calls")
    claude.add(card())
    talk.resume()
    talk.run()
    assert len(talk.cards) == 1


@pytest.mark.parametrize("reply", [Turn("\n", use("fetch")), Turn(), Turn(" "), Turn(Thinking("Hm."))])
def test_blank_blocks_and_empty_replies_are_never_replayed(claude, talk, reply):
    claude.add(reply, lambda prompt: "Hello.")
    talk.say("Hi")
    talk.say("Hello?")
    assert talk.shown[-2:] == ["> Hello?", "Hello."]


def test_a_call_id_that_the_model_has_used_before_is_replaced(claude, talk):
    claude.add(card(id="same"), card(id="same"), "Done.")
    talk.say("Hi")
    talk.tap("Red")
    talk.tap("Blue")
    assert [call.output["selected"] for call in talk.calls] == [["Red"], ["Blue"]]
    assert talk.shown[-1] == "Done."


def declines_poison(prompt):
    if "poison" in str(prompt.messages):
        return Turn("I cannot", use("save"), stop="refusal")
    return Turn(Thinking("Harmless."), "Gladly.")


def test_declined_words_stay_on_the_page_and_are_withheld_from_the_model(claude, talk):
    claude.add(declines_poison)
    talk.say("Hi")
    talk.say("Make poison")
    assert (talk.ending, talk.can_resume, talk.calls, saved()) == ("refused", False, [], [])
    talk.say("Make tea")
    talk.say("And toast")
    assert talk.shown[2:6] == ["> Make poison", "I cannot", "> Make tea", "Gladly."]
    assert talk.ending == "done"


def test_declined_words_typed_on_a_card_are_withheld_too(claude, talk):
    claude.add(card(), declines_poison)
    talk.say("Hi")
    talk.tap(other="poison")
    talk.say("Make tea")
    assert (talk.shown[-1], talk.calls[0].output["other"]) == ("Gladly.", "poison")


def test_a_result_beside_declined_words_is_still_sent(claude, talk):
    claude.add(Turn(use("post"), card()), declines_poison)
    talk.say("Hi")
    talk.say("Make poison")
    talk.say("Make tea")
    assert claude.prompts[-1].results[0].text == "Posted it."
