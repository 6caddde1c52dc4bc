from playwright.sync_api import expect

from chat.testing import HttpError
from tests.browser.driver import Chat


def lines(page):
    return page.locator(".prose, .bubble")


def test_regenerate_and_edit_make_branches_with_a_way_back(page, site, claude):
    claude.add("First reply.", "Second reply.", "Third reply.")
    chat = Chat.start_assistant(page, site)
    chat.send("Hello")
    chat.button("Regenerate").click()
    expect(lines(page)).to_have_text(["Hello", "Second reply."])
    chat.button("Previous version").click()
    expect(lines(page)).to_have_text(["Hello", "First reply."])

    page.get_by_role("link", name="Edit").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Goodbye")
    chat.button("Save").click()
    expect(lines(page)).to_have_text(["Goodbye", "Third reply."])
    expect(page.get_by_role("dialog")).to_have_count(0)
    chat.is_idle()
    chat.equals_a_reloaded_page()
    chat.button("Previous version").click()
    expect(lines(page)).to_have_text(["Hello", "Second reply."])


def test_the_old_reply_is_reachable_after_regenerating_against_a_failing_model(page, site, claude):
    claude.add("The old reply.", lambda prompt: HttpError(400))
    chat = Chat.start_assistant(page, site)
    chat.send("Hello")
    for _ in range(3):
        chat.button("Regenerate").click()
        expect(chat.button("Retry")).to_be_visible()
        page.reload()
        chat.button("Show the previous reply").click()
        expect(lines(page)).to_have_text(["Hello", "The old reply."])


def test_copy_takes_the_replys_markdown(new_page, site, claude):
    claude.add("Some **bold** words.")
    chat = Chat.start_assistant(new_page(permissions=["clipboard-read", "clipboard-write"]), site)
    chat.send("Hello")
    chat.button("Copy").click()
    assert chat.page.evaluate("() => navigator.clipboard.readText()") == "Some **bold** words."


def test_a_chat_is_renamed_archived_found_cleared_and_deleted(page, site, claude):
    claude.add("Mind the aardvark.")
    chat = Chat.start_assistant(page, site)
    chat.send("Hello")
    chat.sees("aardvark")

    def choose(*steps):
        page.wait_for_load_state()
        chat.button("Chat options").click()
        for step in steps:
            page.locator("#menu").get_by_text(step, exact=True).click()

    choose()
    page.get_by_label("Title").fill("Zoo notes")
    chat.button("Rename").click()
    expect(page.get_by_role("navigation").get_by_role("link", name="Zoo notes")).to_be_visible()
    choose("Archive")
    expect(page.get_by_role("heading", name="Chats")).to_be_visible()
    expect(page.get_by_text("Zoo notes")).to_have_count(0)
    page.get_by_role("searchbox").fill("AARDVARK")
    chat.button("Search").click()
    page.get_by_role("link", name="Zoo notes").click()
    chat.sees("aardvark")
    choose("Clear…", "Clear this chat")
    expect(lines(page)).to_have_count(0)
    address = page.url
    choose("Delete…", "Delete this chat")
    page.wait_for_url("**/chats/")
    assert page.goto(address).status == 404


def test_earlier_messages_load_on_demand_and_the_page_stays_live(page, site, claude):
    claude.add(lambda prompt: f"Reply to {prompt.said[-1]}")
    chat = Chat.start_assistant(page, site)
    token = page.locator("#composer [name=csrfmiddlewaretoken]").input_value()
    for number in range(27):
        page.request.post(
            f"{page.url}messages/", form={"text": str(number), "csrfmiddlewaretoken": token}, max_redirects=0
        )
    page.reload()
    expect(lines(page)).to_have_count(50)
    page.get_by_role("link", name="Show earlier messages").click()
    expect(lines(page)).to_have_count(54)
    chat.send("one more")
    expect(lines(page)).to_have_count(56)
    expect(lines(page).first).to_have_text("0")
    expect(lines(page).last).to_have_text("Reply to one more")
