import pytest

from chat.interview.models import Journey
from chat.models import Conversation
from chat.testing import ToolUse, Turn
from tests.interview.workspace import clinic
from tests.interview.workspace.conftest import member, page_of
from tests.support.talk import Talk


@pytest.fixture
def journey(transactional_db):
    """Has no interviews, since they take long to make. `ids` adds four."""
    clinic.publish()
    return Journey.objects.get()


@pytest.fixture
def viewer(journey):
    return member(journey, "viewer")


@pytest.fixture
def ask(journey, viewer, claude, worker_loop):
    """Starts a chat from the page, and lets the model take those turns."""

    def ask(*turns, question="What do they say?"):
        claude.add(*turns)
        response = viewer.post(page_of(journey, "ask/"), question=question)
        assert response.status_code == 302
        talk = Talk(worker_loop, viewer.visitor, Conversation.objects.get(pk=response.url.split("/")[2]))
        talk.run()
        return talk

    return ask


@pytest.fixture
def call(ask):
    """Returns a tool's box, or its error."""
    return lambda tool, **arguments: ask(ToolUse(tool, arguments), "There.").calls[0].output


@pytest.fixture
def call_each(ask):
    """Makes the calls in one turn, and returns their boxes or errors."""
    return lambda *uses: [call.output for call in ask(Turn(*uses), "There.").calls]


def where(question, test, value=""):
    return [{"question": question, "test": test, "value": value}]
