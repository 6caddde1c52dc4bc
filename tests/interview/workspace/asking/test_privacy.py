import json

import pytest

from chat.engine.commands.guests import let_in
from chat.interview import journeys
from chat.interview.models import Interview, Journey
from chat.interview.workspace.asking.tools import TOOLS
from chat.models import Conversation
from chat.testing import ToolUse, Turn
from tests.interview.workspace import clinic
from tests.interview.workspace.asking.conftest import where
from tests.support.sheets import ask as question
from tests.support.talk import Talk, new_guest


def questions(*, private):
    return [
        question("name"),
        question("story", probe={"ask": ["And then?"]}),
        question("illness", private=private, probe={"ask": ["Since when?"]}),
        question("debt", "number", private=private),
        question("faith", "choice", options=["Zoroastrian", "Pastafarian"], private=private),
        question("team", "choice", options=["Red", "Blue"]),
        {"key": "doubled", "type": "computed", "value": "{debt} * 2"},
        {"key": "poor", "type": "ending", "when": "{debt} > 100", "text": "Bankruptcy advice."},
        {"key": "thanks", "type": "ending", "text": "Thanks."},
    ]


@pytest.fixture
def journey(transactional_db):
    clinic.publish(questions(private=False))
    return Journey.objects.get()


@pytest.fixture
def person(journey, worker_loop, claude, settings):
    """Answers everything with no model, while nothing is private yet."""
    providers, settings.JOURNEY_PROVIDERS = settings.JOURNEY_PROVIDERS, {}
    chat, guest = journeys.start("test", prefill={"ward": "Wardrobe"}), new_guest()
    let_in(guest, chat.id)
    talk = Talk(worker_loop, guest, Conversation.objects.get(pk=chat.id))
    for words in ["Ann", "I fell over", "I got up again", "Xanthoma", "Since Michaelmas", "73737"]:
        talk.say(words)
    talk.tap("Pastafarian")
    talk.tap("Red")
    assert talk.conversation.interview.answers.count() == 8
    settings.JOURNEY_PROVIDERS = providers
    return chat.id


@pytest.mark.parametrize("is_public_again", [False, True])
def test_a_model_that_tries_every_tool_is_sent_no_private_value(person, ask, claude, is_public_again):
    clinic.publish(questions(private=True))
    Interview.objects.filter(pk=clinic.interview("Bo")).update(state={"open": "illness~1"})
    if is_public_again:
        clinic.publish(questions(private=False))
    refused = [
        ToolUse(tool, arguments)
        for key in ["illness", "illness~1", "debt", "faith", "doubled", "(ending)", "ward", "debt:gt"]
        for tool, arguments in [
            ("list_questions", {"question": key}),
            ("break_down", {"question": key}),
            ("break_down", {"question": "team", "by": key}),
            ("read_answers", {"question": key}),
            ("read_themes", {"question": key}),
            ("read_themes", {"question": "story", "where": where(key, "answered")}),
            ("read_answers", {"where": where(key, "answered")}),
            ("count_interviews", {"where": where(key, "answered")}),
            ("drop_off", {"where": where(key, "answered")}),
        ]
    ]
    searches = [ToolUse("read_answers", {"words": start}) for start in ["xanth", "michael", "737", "pasta"]]
    allowed = [
        ToolUse("list_questions"),
        ToolUse("read_answers"),
        ToolUse("read_one_interview", {"id": str(person)}),
        ToolUse("drop_off"),
    ]

    talk = ask(Turn(*refused), Turn(*searches), Turn(*allowed), "That is all.")

    outputs = [call.output for call in talk.calls]
    assert {call.name for call in talk.calls} == {tool.name for tool in TOOLS}
    assert all("no question with that key" in output for output in outputs[: len(refused)])
    assert [box["figures"] for box in outputs[len(refused) : -4]] == [[["Answers found", "0"]]] * 4
    assert [bar["label"] for bar in outputs[-1]["bars"]] == ["Somewhere else", "The last check"]
    sent = json.dumps(claude.requests)
    assert "I got up again" in sent
    secrets = ["Xanthoma", "Michaelmas", "73737", "73,737", "147474", "147,474", "Pastafarian", "Bankruptcy"]
    assert [secret for secret in [*secrets, "Wardrobe"] if secret in sent] == []


def test_a_follow_up_is_quoted_with_what_was_asked(person, call):
    quotes = call("read_answers", question="story")["quotes"]

    assert [(quote["question"], quote["said"]) for quote in quotes] == [
        ("Story · And then?", "I got up again"),
        ("Story", "I fell over"),
    ]


def test_a_follow_up_that_echoed_an_answer_loses_its_wording_once_that_is_private(person, call, claude):
    Interview.objects.filter(pk=person).update(follow_ups={"story~1": "Was it the Xanthoma?"})
    assert call("read_answers", question="story")["quotes"][0]["question"] == "Story · Was it the Xanthoma?"
    clinic.publish(questions(private=True))

    first = call("read_answers", question="story")["quotes"][0]

    assert (first["question"], first["said"]) == ("Story · A follow-up", "I got up again")
    assert "Xanthoma" not in json.dumps(claude.requests[2:])


def test_a_chat_sends_nothing_more_once_what_it_read_is_made_private(person, ask, claude):
    talk = ask(ToolUse("read_answers", {"question": "illness"}), "One person wrote.")
    clinic.publish(questions(private=True))

    talk.say("Go on.")

    assert len(claude.requests) == 2
    assert talk.shown[-1].endswith("Please start a new one.")
