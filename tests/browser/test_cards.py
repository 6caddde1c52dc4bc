import json

from playwright.sync_api import expect

from chat.testing import Hold, ToolUse, Turn
from tests.browser.driver import Chat
from tests.support.interviewer import card, record


def results(claude):
    return [result.text for result in claude.prompts[-1].results]


def test_a_card_is_prepared_then_offered_then_completed(page, site, claude):
    hold = Hold()
    claude.add(
        card("colour", options=[{"label": "Red", "description": "Warm"}, "Blue", "Other"], hold=hold), "Fine."
    )
    chat = Chat.start_assistant(page, site)
    chat.send("Ask me")
    chat.sees("Preparing question…")
    hold.release()

    expect(chat.card("Which one?").get_by_role("button")).to_have_text(["Red Warm", "Blue"])
    expect(chat.card("Which one?").get_by_text("Other")).to_have_count(1)
    chat.equals_a_reloaded_page()
    chat.tap("Which one?", "Blue")

    chat.sees("Fine.")
    expect(page.locator(".picks")).to_have_text("Blue")
    assert results(claude) == ['{"fieldName": "colour", "selected": ["Blue"]}']
    expect(chat.box).to_be_focused()


def test_a_broken_call_shows_an_error_and_the_next_card_works(page, site, claude):
    claude.add(ToolUse("askUser", {"question": "Which?", "options": "[oops"}), card())
    chat = Chat.start_assistant(page, site)
    chat.send("Ask me")
    chat.sees("A question could not be shown.")
    expect(chat.card("Which one?")).to_be_visible()


def test_text_under_other_survives_another_cards_answer_and_a_tap(page, site, claude):
    claude.add(
        Turn(card("a", "First?", multiSelect=True), card("b", "Second?"), card("c", "Third?")), "Thanks."
    )
    chat = Chat.start_assistant(page, site)
    chat.send("Ask me")
    chat.card("First?").get_by_label("Red").check()
    chat.card("Second?").get_by_text("Other").click()
    page.keyboard.type("Teal")

    chat.tap("Third?", "Red")  # The message is rendered again, with the two open cards in it.
    expect(chat.card("First?")).to_be_focused()
    expect(chat.card("Second?").get_by_role("textbox")).to_have_value("Teal")
    chat.tap("Second?", "Blue")
    chat.tap("First?", "Done")

    chat.sees("Thanks.")
    assert [json.loads(result) for result in results(claude)][:2] == [
        {"fieldName": "a", "selected": ["Red"]},
        {"fieldName": "b", "selected": ["Blue"], "other": "Teal"},
    ]


def test_done_with_nothing_picked_says_so(page, site, claude):
    claude.add(card(multiSelect=True))
    chat = Chat.start_assistant(page, site)
    chat.send("Ask me")
    chat.button("Done").click()
    expect(page.get_by_role("alert")).to_have_text("Pick an option, or type your own.")


def test_typing_past_a_card_closes_it_in_every_tab(page, site, claude):
    claude.add(card(), "Noted.")
    chat = Chat.start_assistant(page, site)
    chat.send("Ask me")
    other = Chat(page.context.new_page())
    other.page.goto(page.url)
    expect(other.card("Which one?")).to_be_visible()
    chat.send("Neither")
    other.sees("You typed a reply instead")
    other.sees("Noted.")
    assert claude.prompts[-1].said == ["Neither"]


def test_say_streams_as_the_reply_and_the_answers_fill_in(page, site, claude):
    hold = Hold()
    say = "Good to meet you. " + "And so on. " * 40
    claude.add(record(("companyName", "Acme"), next="websiteUrl", say=say, hold=hold))
    chat = Chat.start_journey(page, site)
    chat.send("Acme")
    chat.sees("Good to meet you.")
    expect(chat.panel).not_to_contain_text("Acme")
    hold.release()
    expect(chat.panel).to_contain_text("Acme")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "1")


def test_a_reply_and_its_card_are_announced_once(page, site, claude):
    claude.add(Turn("One two three four five six.", card(), pace=0.03))
    chat = Chat.start_assistant(page, site)
    page.evaluate(
        """() => {
            window.heard = [];
            const regions = "[aria-live], [role=alert], [role=status], [role=log]";
            for (const region of document.querySelectorAll(regions))
                new MutationObserver(() => region.textContent && heard.push(region.textContent))
                    .observe(region, {childList: true, characterData: true, subtree: true});
        }"""
    )
    chat.send("Ask me")
    expect(page.locator("#announcer")).to_contain_text("Which one?")
    assert page.evaluate("() => heard") == ["One two three four five six.\nWhich one?"]
