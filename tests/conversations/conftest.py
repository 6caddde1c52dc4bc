import pytest

from chat import conversations
from chat.engine.agents.registry import agents
from chat.engine.runs import worker
from tests.conversations.desk import Desk
from tests.support.jobs import running_on
from tests.support.talk import Talk
from tests.web.views.people import signed_in


@pytest.fixture
def desk(settings):
    settings.JOURNEY_AGENTS = [*settings.JOURNEY_AGENTS, f"{Desk.__module__}.Desk"]
    agent = agents()["desk"]
    yield agent
    vars(agent).clear()


@pytest.fixture
def chat(desk, member, claude):
    return conversations.start("desk", member, {"order": 7})


@pytest.fixture
def talk(chat, member, worker_loop):
    conversation = conversations.Conversation.objects.get(pk=chat.id)
    return Talk(worker_loop, conversations.Visitor(member), conversation)


@pytest.fixture
def ana(transactional_db):
    return signed_in("take_conversation", is_staff=True, first_name="Ana", last_name="<b>")


@pytest.fixture
def working(worker_loop):
    return lambda: running_on(worker_loop, worker.work)
