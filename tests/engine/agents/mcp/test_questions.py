from functools import partial

import pytest
from mcp import Client

from chat.conversations import Refusal
from chat.engine.agents.mcp import client, elicitation
from chat.engine.agents.mcp.question_form import QuestionForm
from chat.testing import ToolUse
from chat.testing.talk import form
from tests.web.views.people import Person

WHERE = {"field1": "3", "day": "2031-03-04", "has_dog": "False"}


@pytest.fixture(params=["http", "stdio", "older http"])
def asking(request, connect, model, monkeypatch):
    if request.param == "older http":
        monkeypatch.setattr(client, "Client", partial(Client, mode="legacy"))
    talk = connect(request.param.split()[-1], needs_approval=True)
    model.add(ToolUse("book"), lambda prompt: prompt.results[0].text)
    talk.say("Book it")
    talk.approve()
    talk.is_held = request.param != "http"
    return talk


def test_each_question_is_a_card_and_the_tool_acts_once(asking, log, member):
    assert bool(asking.conversation.active_run) == asking.is_held
    assert 'name="field1" value="Evening"' in Person(member).get(asking.chat.url).text
    asking.tap("Evening")
    with pytest.raises(Refusal, match=r"Floor: .* 9"):
        asking.tap(**{**WHERE, "field1": "10"})

    asking.tap(**WHERE)

    assert asking.shown[-3:] == ["? When?", "? Where?", "Evening 3 2031-03-04 False"]
    assert log.read_text() == "book\n" and "Has Dog: No" in Person(member).get(asking.chat.url).text


def test_a_message_instead_cancels_the_question_and_is_answered(asking, log, model):
    asking.say("Never mind")

    assert (asking.calls[0].cause, log.read_text()) == ("failed", "")
    assert "Never mind" in model.requests[-1].said


def test_after_a_restart_it_goes_on_or_says_that_the_outcome_is_unknown(asking, log):
    asking.close()
    asking.tap("Evening")

    if asking.is_held:
        assert (asking.calls[0].cause, log.read_text()) == ("outcome-unknown", "")
    else:
        asking.tap(**WHERE)
        assert log.read_text() == "book\n"


def test_a_second_tap_changes_nothing_and_cannot_answer_the_next_question(connect, model, member):
    talk = connect()
    model.add(ToolUse("book"), "No matter.")
    talk.say("Book it")
    talk.tap("Evening")
    post = partial(
        Person(member).post, f"{talk.chat.url}calls/{talk.calls[0].call_id}/questions/1/", htmx=True
    )

    assert [post(field1=pick).status_code for pick in ("Evening", "Morning")] == [204, 409]
    talk.tap("Skip")
    assert [question["action"] for question in talk.calls[0].questions] == ["accept", "decline"]


def test_a_held_question_that_nobody_answers_is_given_up(connect, model, monkeypatch):
    monkeypatch.setattr(elicitation, "HOLD_SECONDS", 0)
    talk = connect("stdio")
    talk._may_return = lambda: False
    model.add(ToolUse("book"), "Another time.")
    talk.say("Book it")

    assert talk.shown[-1] == "Another time." and talk.calls[0].questions[0]["action"] == "cancel"


def test_the_form_takes_each_kind_of_choice():
    titled = [{"const": "g", "title": "Green"}, {"const": "b", "title": "Black"}]
    schema = {
        "properties": {
            "tea": {"type": "string", "oneOf": titled},
            "cup": {"type": "string", "enum": ["s"], "enumNames": ["Small"]},
            "with": {"type": "array", "maxItems": 1, "items": {"anyOf": titled}},
        }
    }
    good = QuestionForm(form(field1="g", field2="s", field3=["b"]), schema=schema)
    bad = QuestionForm(form(field3=["g", "b"]), schema=schema)

    assert good.is_valid() and good.in_words(good.answer) == ["Tea: Green", "Cup: Small", "With: Black"]
    assert not bad.is_valid() and bad.problem == "With: Pick up to 1."
