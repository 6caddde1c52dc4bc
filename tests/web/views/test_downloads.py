import comrak
import pytest

from chat.interview.respondent.commands import start_interview
from chat.testing import Thinking, Turn
from tests.interview.questions import KIND, NAME, SITE
from tests.support.dom import parse
from tests.support.talk import Talk, publish_journey
from tests.web.views.people import Person, guest

TRICKY = "# <b>Acme</b> [x](y)\n1. *one*\n- two\n    &amp; `three`\n---"


@pytest.fixture
def interview(worker_loop, transactional_db):
    person = guest()
    version = publish_journey(NAME, KIND, SITE)
    talk = Talk(worker_loop, person.visitor, start_interview(person.visitor, version=version))
    talk.tap(text=TRICKY)
    talk.say("retail")
    talk.correct("kind", selected="Agency")
    return lambda suffix: person.get(f"/c/{talk.id}/chat.{suffix}")


def test_the_json_has_each_card_with_its_answer_and_each_message(interview):
    response = interview("json")

    assert response["Content-Disposition"] == 'attachment; filename="a-test.json"'
    assert [(message["role"], *message["parts"]) for message in response.json()["messages"]] == [
        ("assistant", {"type": "card", "question": "Name?", "answer": [TRICKY]}),
        ("assistant", {"type": "card", "question": "Kind?", "answer": None}),
        ("user", {"type": "text", "text": "retail"}),
        ("assistant", {"type": "card", "question": "Site?", "answer": None}),
    ]


def test_both_end_with_the_answers_as_they_stand(interview):
    assert interview("json").json()["answers"][-1] == {"label": "Kind", "value": "Agency"}
    assert interview("md").text.endswith("**Kind:** Agency\n")


def test_in_the_markdown_a_persons_words_stay_words(interview):
    options = comrak.RenderOptions()
    options.unsafe_ = True
    page = parse(comrak.render_markdown(interview("md").text, None, None, options))

    assert [item.text.split() for item in page.all("li")] == [TRICKY.split()]


def test_a_chat_has_every_page_of_its_messages_and_no_thinking(claude, start_chat, member, monkeypatch):
    monkeypatch.setattr("chat.web.live.page.PAGE_SIZE", 2)
    claude.add(Turn(Thinking("Secretly."), "**One** < 2"), "Two \\![x](https://example.org/x.png) ```")
    talk = start_chat()
    talk.say("First")
    talk.say("Second")

    assert Person(member).get(f"/c/{talk.id}/chat.md").text.split("\n\n")[1:] == [
        *("## You", "First", "## Assistant", "**One** < 2"),
        *("## You", "Second", "## Assistant", "````\nTwo \\![x](https://example.org/x.png) ```\n````\n"),
    ]


def test_downloads_are_limited(interview):
    assert [interview("md").status_code for _ in range(7)] == [200] * 6 + [429]
