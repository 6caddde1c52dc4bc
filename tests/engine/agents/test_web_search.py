import pytest

from chat.models import Account
from chat.testing import Block, HttpError, Turn
from tests.web.views.people import Person

PAGES = [
    {"type": "web_search_result", "url": "https://www.tides.example/oslo", "title": "<b>Tides</b>"},
    {"type": "web_search_result", "url": "https://other.example/", "title": "Not cited"},
    {"type": "web_search_result", "url": "javascript:alert(1)", "title": "A script"},
]
SEARCH = Block(
    {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tide"}}
)
FOUND = Block({"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": PAGES})
CITATION = {**PAGES[0], "type": "web_search_result_location", "cited_text": "At six.", "encrypted_index": "x"}
CITED = Block({"type": "text", "text": "at six", "citations": [CITATION]})


@pytest.fixture
def talk(claude, settings, start_chat):
    settings.JOURNEY_WEB_SEARCH = True
    return start_chat()


def page_of(talk):
    return Person(talk.visitor.user).get(f"/c/{talk.id}/").text


def test_it_is_offered_only_to_chats_that_start_while_it_is_on(claude, settings, start_chat):
    claude.add(lambda prompt: "Hi")
    earlier = start_chat()
    settings.JOURNEY_WEB_SEARCH = True

    for talk in [earlier, start_chat()]:
        talk.say("Hi")

    assert [prompt.tool_names for prompt in claude.prompts] == [["askUser"], ["askUser", "web_search"]]


def test_a_cited_sentence_stays_whole_with_its_sources_below_and_is_sent_back_as_it_came(claude, talk):
    claude.add(Turn(SEARCH, FOUND, "High tide is ", CITED, " today."), "Welcome.")

    talk.say("When is high tide?")
    talk.say("Thanks")

    page = page_of(talk)
    assert talk.shown[1] == "High tide is at six today."
    assert (
        'href="https://www.tides.example/oslo"' in page
        and "&lt;b&gt;Tides" in page
        and "Not cited" not in page
    )
    blocks = claude.requests[1]["messages"][1]["content"]
    assert blocks[:2] == [SEARCH.content, FOUND.content] and blocks[3] == CITED.content


def test_a_reply_that_cites_nothing_shows_the_web_pages_that_it_found(claude, talk):
    claude.add(Turn(SEARCH, FOUND, "At six."))

    talk.say("When?")

    assert "Not cited" in page_of(talk) and "javascript:" not in page_of(talk)


def test_a_paused_search_goes_on_and_one_that_is_spoken_over_is_dropped(claude, talk):
    claude.add(Turn("Looking.", SEARCH, stop="paused"), HttpError(401), "As you wish.")

    talk.say("When?")
    talk.say("Never mind")

    assert ["srvtoolu_1" in str(body) for body in claude.requests] == [False, True, False]
    assert talk.shown[-1] == "As you wish."


def test_each_search_costs_a_cent(claude, talk, settings, monkeypatch):
    settings.JOURNEY_PRICES = {settings.JOURNEY_MODEL: dict.fromkeys(["input", "output", "cache_write"], 0)}
    claude.add(Turn(SEARCH, FOUND, "At six."))

    talk.say("When?")

    assert float(Account.objects.get(scope="site").cost) == 0.01
