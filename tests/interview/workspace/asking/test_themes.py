import json

import pytest

from chat import conversations
from chat.interview.models import Journey, Label
from chat.testing import ToolUse, Turn
from tests.interview.analysis.conftest import THEMES, answer, ids, publish, work  # noqa: F401
from tests.interview.answers.test_erasure import tables_holding
from tests.interview.workspace.asking.conftest import where
from tests.support.sheets import ask as question

READ = ToolUse("read_themes", {"question": "story"})


@pytest.fixture
def journey(ids):  # noqa: F811
    return Journey.objects.get()


def bars(box):
    return [(bar["label"], bar["count"], bar["percent"]) for bar in box["bars"]]


def test_stored_themes_come_with_the_servers_counts_and_real_quotes(operator, work, ask, viewer, claude):  # noqa: F811
    answer("We had to wait")
    operator.post(THEMES, do="start")
    work()
    Label.objects.filter(name="Long waits").update(name="Waiting for far too long")
    answer("It was hard to park")
    narrowed = ToolUse("read_themes", {"question": "story", "where": where("story", "has", "desk")})

    talk = ask(
        Turn(READ, narrowed, ToolUse("read_themes", {"question": "story", "skip": 1})),
        "“Waiting for far too long”: “A long wait at the desk”, “I will never come back”.",
    )

    whole, part, rest = (call.output for call in talk.calls)
    assert bars(whole) == [("Waiting for far too long", 3, 60), ("Kind staff", 2, 40)]
    assert whole["figures"] == [["People read", "5"], ["With no theme", "1"]]
    assert whole["notes"][-1] == "Not yet read for themes, among all who answered: 1."
    assert bars(part) == [("Waiting for far too long", 1, 100)]
    assert (bars(rest), rest["notes"][-1]) == ([("Kind staff", 2, 40)], "1 of 2 themes are shown.")
    assert "Kind staff" in json.dumps(claude.requests[-1])
    assert talk.shown[-1].startswith("Waiting for far too long: “A long wait at the desk”, (a quote was")
    page = viewer.get(talk.chat.url).text
    assert ("Themes made by AI" in page, "Straight from the answers" in page) == (True, False)
    inbox = viewer.get(whole["bars"][1]["url"]).text
    assert ("Everyone was kind" in inbox, "A long wait at the desk" in inbox) == (True, False)


def test_with_no_themes_it_says_so_and_has_none_made(ask, journey):
    publish(question("age", "number"))

    talk = ask(Turn(READ, ToolUse("read_themes", {"question": "age"})), "None.")

    box, error = (call.output for call in talk.calls)
    assert ("no themes yet" in box["notes"][0], box["url"]) == (True, THEMES)
    assert "Use break_down" in error
    assert not journey.analyses.exists()


def test_erasing_a_person_removes_the_theme_that_only_they_had(operator, work, ask):  # noqa: F811
    person = answer("Nowhere to park my tractor")
    operator.post(THEMES, do="start")
    work()
    talk = ask(READ, "Some say so.")
    assert ("Hard to park", 1, 20) in bars(talk.calls[0].output)

    conversations.erase(person)

    assert tables_holding("tractor") | tables_holding("Hard to park") == set()
