import pytest
from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, create_model

from chat.engine.agents.agent import Agent
from chat.engine.agents.ask_user import ask_user
from chat.engine.agents.model_aliases import get_model
from chat.engine.agents.registry import agents
from chat.engine.commands.starting import start_conversation
from chat.engine.core.parts import Note, Text, ToolCall
from chat.engine.core.tools import Tool
from chat.engine.errors import Forbidden, NotFound
from chat.models import Conversation, Setup
from tests.support.interviewer import card
from tests.support.talk import new_guest


class Nameless(Agent):
    pass


class Twice(Agent):
    name, tools = "twice", [ask_user, ask_user]


class Formless(Agent):
    name, tools = "formless", [Tool(name="wait", description="Has no form.", input_model=BaseModel)]


def test_an_unknown_agent_cannot_be_started(start_chat):
    with pytest.raises(NotFound):
        start_chat("nobody")


def test_an_agent_says_who_may_start_it(db):
    with pytest.raises(Forbidden):
        start_conversation(new_guest(), agent_name="assistant")
    assert not Conversation.objects.exists()


def test_conversations_share_one_stored_setup(start_chat):
    assert start_chat().conversation.setup == start_chat().conversation.setup == Setup.objects.get()


def test_a_greeting_follows_a_note_from_the_server_and_needs_no_run(claude, agent, start_chat):
    agent.on_start = lambda context: [Text(f"Hello, {context.options.who}.")]
    agent.Options = create_model("Options", who=(str, ...))
    talk = start_chat("workshop", options={"who": "you"})
    assert (talk.shown, talk.conversation.last_run) == (["Hello, you."], None)
    claude.add("Well?")
    talk.say("Hi")
    assert [type(m.parts[0]) for m in claude.prompts[0].messages] == [Note, Text, Text]


@pytest.mark.parametrize(
    "call", [ToolCall("a", "save", '{"name": "it"}'), ToolCall("a", "askUser", "{}"), ToolCall("a", "x", "")]
)
def test_an_opening_call_that_nothing_could_answer_is_the_developers_error(agent, start_chat, call):
    agent.on_start = lambda context: [call]
    with pytest.raises(ImproperlyConfigured, match=f"on_start.*{call.name}"):
        start_chat("workshop")
    assert not Conversation.objects.exists()


@pytest.mark.parametrize(
    ("paths", "problem"),
    [
        ([f"{__name__}.Nameless"], "a name of its own"),
        (["chat.assistant.Assistant"] * 2, "a name of its own"),
        (["builtins.dict"], "must be an Agent"),
        ([f"{__name__}.Twice"], "two tools of the same name"),
        ([f"{__name__}.Formless"], "'wait'.*a function or be a Card"),
    ],
)
def test_a_badly_made_agent_is_named(settings, paths, problem):
    settings.JOURNEY_AGENTS = paths
    with pytest.raises(ImproperlyConfigured, match=f"{paths[0]}.*{problem}"):
        agents()


def test_a_bad_model_id_names_its_setting(settings):
    settings.JOURNEY_MODEL = "claude"
    with pytest.raises(ImproperlyConfigured, match=r"JOURNEY_MODEL.*provider:model"):
        get_model()


def test_a_conversation_outlives_its_agent_and_goes_on_when_it_is_back(claude, talk, settings):
    claude.add(card(), "Red it is.")
    talk.say("Hi")
    paths, settings.JOURNEY_AGENTS = settings.JOURNEY_AGENTS, []
    talk.tap("Red")
    assert (talk.shown, talk.conversation.last_run.failure) == (["> Hi", "? Which one?"], "no-model")
    settings.JOURNEY_AGENTS = paths
    talk.resume()
    talk.run()
    assert talk.shown[-1] == "Red it is."


def test_someone_who_may_no_longer_start_it_cannot_make_it_take_another_turn(claude, agent, talk):
    claude.add("Hello.", card())
    talk.say("Hi")
    talk.say("Ask me")
    agent.may_start = lambda user: False

    for act in [
        lambda: talk.send("More"),
        lambda: talk.answer("Red"),
        lambda: talk.regenerate(talk.message("Hello.")),
    ]:
        with pytest.raises(Forbidden):
            act()
