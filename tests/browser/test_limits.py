"""What a person sees on meeting a limit."""

import pytest
from playwright.sync_api import expect

from chat.web.live.consumer import MAX_SOCKETS
from tests.browser.driver import Chat


@pytest.mark.parametrize("has_javascript", [True, False])
def test_a_message_that_is_too_long_says_so_and_stays_in_the_box(has_javascript, new_page, guided_site):
    chat = Chat.start_journey(new_page(java_script_enabled=has_javascript), guided_site)
    text = "word " * 4000 + "!"
    chat.box.fill(text)
    chat.button("Send").click()
    expect(chat.page.get_by_role("alert")).to_contain_text("the limit is 20,000")
    assert chat.box.input_value() == text


@pytest.mark.parametrize("has_javascript", [True, False])
def test_a_request_that_is_too_large_says_so_and_loses_no_draft(has_javascript, new_page, guided_site):
    chat = Chat.start_journey(new_page(java_script_enabled=has_javascript), guided_site)
    chat.box.fill("My draft")
    # Laying out megabytes of text would take the browser many seconds.
    chat.page.locator("#composer [name=key]").evaluate("(key) => { key.value = 'a'.repeat(3_000_000) }")
    chat.button("Send").click()
    expect(chat.page.get_by_text("the limit is 2.5 MB")).to_be_visible()
    if not has_javascript:
        chat.page.go_back()
    expect(chat.box).to_have_value("My draft")


def test_a_page_in_one_tab_too_many_says_why_it_has_stopped_updating(page, guided_site):
    conversation_id = Chat.start_journey(page, guided_site).id
    crowd = page.context.new_page()
    crowd.goto(guided_site.url)
    page.goto("about:blank")
    crowd.evaluate(
        """([url, count]) => Promise.all(Array.from({ length: count }, () => new Promise((resolve) => {
            const socket = new WebSocket(url);
            socket.onmessage = socket.onclose = resolve;
            (window.sockets ??= []).push(socket);
        })))""",
        [f"/ws/c/{conversation_id}/", MAX_SOCKETS],
    )
    page.goto(f"{guided_site.url}/c/{conversation_id}/")
    expect(page.get_by_text("open in too many tabs")).to_be_visible()
