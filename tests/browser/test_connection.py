import pytest
from playwright.sync_api import expect

from tests.browser.driver import Chat
from tests.support.browser import chromium_only

SPY_ON_SOCKETS = """
    window.sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(...options) { super(...options); sockets.push(this); }
    };
"""


@pytest.mark.parametrize("code", [1000, 1001, 1006])
def test_a_hidden_tab_whose_socket_closed_catches_up_and_its_card_works(page, guided_site, code):
    page.add_init_script(SPY_ON_SOCKETS)
    chat = Chat.start_journey(page, guided_site)
    chat.reply("company called", "Acme")
    chat.sees("website")
    page.evaluate(
        """(code) => {
            Object.defineProperty(document, "hidden", {value: true});
            document.dispatchEvent(new Event("visibilitychange"));
            // A page cannot send 1001 or 1006 itself, so the event is given the code.
            Object.defineProperty(CloseEvent.prototype, "code", {value: code});
            sockets[0].close();
        }""",
        code,
    )
    other = Chat(page.context.new_page())
    other.page.goto(page.url)
    other.reply("website", "acme.com")
    other.reply("what do you sell", "Anvils")

    chat.tap("Which best describes your business?", "B2B SaaS")
    chat.sees("What industry")
    chat.is_idle()
    chat.equals_a_reloaded_page()


def test_a_message_sent_while_the_server_is_down_goes_when_it_is_back(page, server):
    chat = Chat.start_journey(page, server)
    server.kill()
    chat.box.fill("Acme")
    chat.box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is trying again")
    expect(page.locator("#composer")).to_have_attribute("aria-busy", "true")
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    expect(chat.box).to_have_value("Acme")

    server.start()
    chat.sees("website")
    expect(page.get_by_role("alert")).to_be_empty()
    expect(page.get_by_text("Reconnecting…")).to_be_hidden()
    assert server.query("SELECT text FROM chat_input") == [("Acme",)]


@chromium_only("Playwright cannot read the body of a request.")
def test_a_message_whose_acknowledgement_was_lost_is_stored_once_even_after_a_reload(page, guided_site):
    chat = Chat.start_journey(page, guided_site)
    page.route(
        "**/messages/",
        lambda route: (route.fetch(), route.fulfill(status=500, body="<h1>Proxy</h1>")),
        times=1,
    )
    chat.box.fill("Acme")
    chat.box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("didn’t go through")
    page.reload()
    expect(chat.box).to_have_value("Acme")
    chat.box.press("Enter")
    expect(chat.box).to_have_value("")
    chat.reply("website", "acme.com")
    expect(page.locator(".bubble")).to_have_text(["Acme", "acme.com"])


def test_what_is_typed_on_a_card_outlasts_a_reload_and_a_proxys_502(page, guided_site):
    chat = Chat.start_journey(page, guided_site)
    field = chat.card("company called").get_by_role("textbox")
    field.fill("Acme")
    page.reload()
    expect(field).to_have_value("Acme")

    page.route("**/calls/*/", lambda route: route.fulfill(status=502), times=1)
    chat.button("Done").click()
    expect(page.get_by_role("alert")).to_contain_text("is trying again")
    expect(chat.panel).to_contain_text("Acme")
    page.wait_for_function("() => sessionStorage.length === 0")


def test_a_server_that_stays_away_is_not_tried_for_ever(page, guided_site):
    page.clock.install()
    chat, tries = Chat.start_journey(page, guided_site), []
    page.route("**/messages/", lambda route: (tries.append(route), route.abort()))
    chat.box.fill("Acme")
    chat.box.press("Enter")
    for _ in range(200):
        if "didn’t go through" in page.get_by_role("alert").inner_text():
            break
        page.clock.run_for(2000)
        page.wait_for_timeout(20)

    assert (len(tries), chat.box.input_value()) == (16, "Acme")
