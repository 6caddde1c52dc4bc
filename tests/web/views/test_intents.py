from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from chat.testing import Hold, Turn
from tests.support.server import wait_for
from tests.web.views.people import database_state


def draft_on(response):
    return unescape(response.text.split("<textarea")[1].split(">", 1)[1].split("</textarea>")[0])


def test_with_htmx_a_post_is_acknowledged_before_the_run(world):
    talk = world.new_chat()
    assert world.owner.post(f"/c/{talk.id}/messages/", text="Hello", htmx=True).status_code == 204
    assert talk.conversation.active_run


@pytest.mark.parametrize("action", ["messages/", "messages/{prompt}/edit/"])
def test_without_htmx_a_post_waits_for_the_run_and_redirects(action, world, claude):
    talk, hold = world.chat, Hold()
    claude.add(Turn("At", hold, " last"))
    with ThreadPoolExecutor() as threads:
        posting = threads.submit(world.owner.post, f"/c/{talk.id}/{action.format_map(world)}", text="Hello")
        wait_for(lambda: talk.conversation.active_run)
        worker = talk.start_worker()
        hold.reached.wait()
        assert not posting.done()
        hold.release()
        worker.finish()
        page = world.owner.get(posting.result(10)["Location"])
    assert "At last" in page.text
    assert "Check again" not in page.text


def test_a_page_that_is_still_working_offers_to_check_again(world, no_waiting):
    response = world.owner.post(f"/c/{world.new_chat().id}/messages/", text="Are you there?")
    page = world.owner.get(response["Location"])
    assert "Are you there?" in page.text
    assert "Check again" in page.text


def test_a_form_sent_twice_is_one_message(world):
    talk = world.new_chat()
    for _ in range(2):
        assert world.owner.post(f"/c/{talk.id}/messages/", text="Hi", key="k", htmx=True).status_code == 204
    assert talk.conversation.inputs.count() == 1


@pytest.mark.parametrize("character", ["a", "🙂"])
def test_a_message_of_20_000_characters_is_stored_whole(character, world):
    talk, text = world.new_chat(), character * 20_000
    assert world.owner.post(f"/c/{talk.id}/messages/", text=text, htmx=True).status_code == 204
    assert talk.conversation.inputs.get().text == text


@pytest.mark.parametrize(("character", "length"), [("<", 20_001), ("🙂", 20_001), ("a", 2_000_000)])
def test_a_longer_message_is_refused_and_comes_back_as_the_draft(character, length, world):
    path, text, before = f"/c/{world.chat.id}/messages/", character * length, database_state()
    page, fragment = (world.owner.post(path, text=text, htmx=htmx) for htmx in [False, True])
    for response in page, fragment:
        assert response.status_code == 422
        assert f"That is {length:,} characters long, and the limit is 20,000." in response.text
    assert draft_on(page) == text
    assert fragment["X-Refusal"]
    assert "<textarea" not in fragment.text  # The one on the page is left alone.
    assert database_state() == before


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/c/{asking_chat}/calls/{card}/", "other"),
        ("/c/{chat}/messages/{prompt}/edit/", "text"),
        ("/c/{interview}/answers/food/", "text"),
    ],
)
def test_cards_and_dialogs_have_the_same_limit_and_keep_the_draft_too(path, field, world):
    path, text, before = path.format_map(world), "a" * 20_001, database_state()
    response = world.owner.post(path, **{field: text})
    assert response.status_code == 422
    assert "the limit is 20,000" in response.text
    assert f">{text}</textarea>" in response.text or f'value="{text}"' in response.text
    assert database_state() == before


@pytest.mark.parametrize("htmx", [False, True])
def test_text_beyond_what_django_will_read_is_refused_with_the_limit(htmx, world):
    response = world.owner.post(f"/c/{world.chat.id}/messages/", text="a" * 3_000_000, htmx=htmx)
    assert (response.status_code, response["X-Refusal"]) == (413, "1")
    assert "the limit is 2.5 MB" in response.text
    assert ("<html" in response.text) == (not htmx)


def test_too_many_messages_are_refused_and_the_draft_is_kept(world, settings):
    settings.JOURNEY_MESSAGES_PER_MINUTE = 1
    path = f"/c/{world.chat.id}/messages/"
    page, fragment = (world.owner.post(path, text="One more", htmx=htmx) for htmx in [False, True])
    for response in page, fragment:
        assert response.status_code == 429
        assert "wait a minute" in response.text
    assert draft_on(page) == "One more"


def test_words_typed_on_a_card_that_has_closed_move_to_the_composer(world):
    path = f"/c/{world.asking_chat.id}/calls/{world.card}/"
    world.asking_chat.send("Neither")
    response = world.owner.post(path, other="My own words")
    assert (response.status_code, draft_on(response)) == (409, "My own words")
