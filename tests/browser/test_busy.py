"""What a person sees while the server is slow to answer, or has no room."""

import json

import pytest
from django.test import RequestFactory
from playwright.sync_api import expect

from journey.server import busy
from tests.browser.driver import PHONE, Chat
from tests.support.browser import chromium_only

QUESTIONS = [
    {"key": "tea", "type": "choice", "question": "Tea?", "options": ["Green", "Black"]},
    {"key": "name", "question": "Your name?"},
]


@pytest.fixture
def is_busy_once(monkeypatch):
    """Answers the next POST to that address as the server does when it is full."""
    monkeypatch.setattr(busy, "RETRY_SECONDS", (2, 2))

    def answer(route):
        sent = route.request
        request = RequestFactory().post(
            "/", sent.post_data, sent.headers["content-type"], headers={"origin": "http://a", "host": "a"}
        )
        response = busy.busy(request)
        route.fulfill(status=response.status_code, headers=dict(response.items()), body=response.content)

    return lambda page, address: page.route(address, answer, times=1)


@chromium_only("Playwright cannot read the body of a request.")
def test_a_tap_shows_at_once_and_a_busy_server_is_tried_again(new_page, guided_site, is_busy_once):
    file = guided_site.folder / "tea.json"
    file.write_text(json.dumps({"slug": "tea", "title": "Tea", "questions": QUESTIONS}))
    guided_site.call("import_journey", file)
    page = new_page(**PHONE)
    page.goto(f"{guided_site.url}/j/tea/")
    is_busy_once(page, "**/j/tea/")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="One moment, please")).to_be_visible()
    page.wait_for_url("**/c/*/")
    chat = Chat(page)

    page.route("**/calls/*/", lambda route: route.fulfill(status=500), times=1)
    chat.button("Black").click()
    expect(page.locator("#problem")).to_contain_text("didn’t go through")
    expect(page.locator(".tapped, .card[aria-busy]")).to_have_count(0)

    is_busy_once(page, "**/calls/*/")
    chat.button("Green").click()
    expect(page.locator("#problem")).to_contain_text("The server is busy")
    expect(page.locator(".card[aria-busy] .tapped")).to_have_text("Green")
    chat.sees("Your name?")
    expect(page.locator("#problem")).to_be_empty()

    is_busy_once(page, "**/messages/")
    chat.box.fill("Ana")
    chat.button("Send").click()
    expect(page.locator("#problem")).to_contain_text("The server is busy")
    expect(chat.box).to_have_value("Ana")
    expect(page.locator("#review")).to_contain_text("Ana")
    expect(chat.box).to_have_value("")
    chat.equals_a_reloaded_page()


def test_a_message_sent_behind_another_is_no_answer_to_the_question_between(page, guided_site):
    file = guided_site.folder / "two.json"
    questions = [{"key": "name", "question": "Your name?"}, {"key": "town", "question": "Your town?"}]
    file.write_text(json.dumps({"slug": "two", "title": "Two", "questions": questions}))
    guided_site.call("import_journey", file)
    chat, held = Chat.start_journey(page, guided_site, "two"), []
    page.route("**/messages/", lambda route: held.append(route), times=1)

    for text in ("Ana", "Silva"):
        chat.box.press_sequentially(text)
        chat.box.press("Enter")
    held[0].continue_()

    expect(chat.messages.locator(".bubble")).to_have_text(["Ana", "Silva"])
    expect(chat.card("Your town?")).to_be_visible()
    expect(chat.panel).not_to_contain_text("Silva")
