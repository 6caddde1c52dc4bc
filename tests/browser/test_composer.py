from playwright.sync_api import expect

from tests.browser.driver import Chat


def test_enter_sends_unless_shift_is_held_or_an_input_method_is_composing(page, guided_site):
    chat = Chat.start_journey(page, guided_site)
    chat.box.fill("one")
    chat.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    chat.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    chat.box.press("Shift+Enter")
    page.keyboard.type("two")
    chat.box.press("Enter")
    expect(chat.box).to_have_value("")
    assert page.locator(".bubble").first.text_content() == "one\ntwo"


def test_what_is_typed_while_a_message_is_in_flight_is_kept_and_can_follow_it(page, guided_site):
    chat = Chat.start_journey(page, guided_site)
    held = []
    page.route("**/messages/", lambda route: held.append(route), times=1)
    chat.box.fill("Acme")
    with page.expect_request("**/messages/"):
        chat.box.press("Enter")
    page.keyboard.type("acme.com")
    chat.box.press("Enter")
    held[0].continue_()
    expect(page.locator(".bubble")).to_have_text(["Acme", "acme.com"])
    expect(chat.box).to_have_value("")
