import pytest
from playwright.sync_api import expect

from chat.testing import HttpError
from tests.browser.driver import PHONE, Chat
from tests.engine.files.samples import image, pdf
from tests.support.browser import chromium_only
from tests.support.interviewer import interviewer, propose

HAND_OVER = """(box, [kind, name, types]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["Some words"], name));
    for (const type of types) transfer.setData(type, "Words");
    const options = { clipboardData: transfer, dataTransfer: transfer, bubbles: true, cancelable: true };
    box.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""


def pick(chat, files):
    with chat.page.expect_file_chooser() as chooser:
        chat.button("Attach files").click()
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()])


def chosen(chat):
    return expect(chat.page.get_by_role("list", name="Files to send").get_by_role("listitem"))


@pytest.fixture
def chat(page, site, claude):
    claude.add(lambda prompt: f"Read {len(prompt.files)}.")
    return Chat.start_assistant(page, site)


@chromium_only("Playwright is not told of the file chooser.")
def test_files_are_picked_pasted_dropped_removed_and_sent_alone(chat, claude):
    pick(chat, {"logo.png": image(), "wrong.txt": b"Oops"})
    pick(chat, {"brief.pdf": pdf()})
    chat.box.evaluate(HAND_OVER, ["paste", "pasted.txt", []])
    chat.box.evaluate(HAND_OVER, ["paste", "cells.png", ["text/plain", "text/html"]])
    chat.messages.evaluate(HAND_OVER, ["drop", "dropped.txt", []])
    chat.button("Remove wrong.txt").click()
    chosen(chat).to_have_text(["logo.png", "brief.pdf", "pasted.txt", "dropped.txt"])
    chat.button("Send").click()
    chat.sees("Read 4.")
    chosen(chat).to_have_count(0)
    expect(chat.messages.get_by_role("img", name="logo.png")).to_have_js_property("naturalWidth", 40)
    with chat.page.expect_download() as download:
        chat.messages.get_by_role("link", name="brief.pdf").click()
    assert download.value.path().read_bytes() == pdf()
    chat.send("Thanks")
    chat.sees("Read 0.")
    chat.is_idle()
    chat.equals_a_reloaded_page()


def test_a_refusal_keeps_the_draft_and_the_files(chat):
    pick(chat, {"fine.txt": b"Fine", "locked.pdf": pdf(user_password="secret")})
    chat.box.fill("Read these")
    chat.button("Send").click()
    expect(chat.page.get_by_role("alert")).to_contain_text(
        "“locked.pdf” was not attached. This PDF is protected"
    )
    expect(chat.box).to_have_value("Read these")
    chat.button("Remove locked.pdf").click()
    chat.button("Send").click()
    chat.sees("Read 1.")


@chromium_only("Playwright is not told of the file chooser.")
def test_a_file_too_large_or_one_too_many_is_refused_before_any_upload(chat):
    pick(chat, {"huge.txt": bytes(10 * 1024 * 1024 + 1)})
    expect(chat.page.get_by_role("alert")).to_have_text(
        "“huge.txt” was not attached. A file can be up to 10 MB."
    )
    pick(chat, {f"{number}.txt": b"Fine" for number in range(6)})
    expect(chat.page.get_by_role("alert")).to_contain_text(
        "“5.txt” was not attached. A message can have up to 5"
    )
    chosen(chat).to_have_count(5)


def test_a_file_that_the_api_refuses_is_marked_and_the_chat_goes_on(chat, claude):
    claude.add(HttpError(400), HttpError(400))
    pick(chat, {"odd.png": image()})
    chat.send("What is this?")
    chat.sees("Read 0.")
    chat.sees("The model can’t read odd.png")
    expect(chat.messages.get_by_role("link", name="odd.png")).to_contain_text("Left out")
    chat.is_idle()
    chat.equals_a_reloaded_page()


@pytest.mark.parametrize("options", [PHONE, {"java_script_enabled": False}], ids=["a phone", "no JavaScript"])
def test_a_brief_fills_the_answers_that_are_confirmed_and_the_rest_is_asked(new_page, site, claude, options):
    name, website = (
        ("companyName", "Acme Ltd", "Acme"),
        ("websiteUrl", "at old.example.com", "old.example.com"),
    )
    claude.add(propose(name, website, ("monthlyAdBudget", "£5k a month", "£5k")), interviewer)
    chat = Chat.start_journey(new_page(**options), site)
    pick(chat, {"brief.txt": "Acme Ltd, at old.example.com, spends £5k a month.".encode("cp1252")})
    chat.send("Our brief")
    card = chat.card("Are these answers from your file right?")
    expect(card).to_contain_text("£5k a month")
    expect(card.get_by_role("checkbox", checked=True)).to_have_count(0)
    card.get_by_role("checkbox", name="Leave out Website").check()
    chat.button("Use these answers").click()
    expect(chat.panel).to_contain_text("2 of 12")
    expect(chat.panel).to_contain_text("£5,000")
    expect(chat.messages.locator(".prose").last).to_contain_text("website")


def test_guided_mode_keeps_a_file_says_that_it_cannot_read_it_and_asks_again(page, guided_site):
    chat = Chat.start_journey(page, guided_site)
    pick(chat, {"brief.txt": b"We are Acme."})
    chat.send("Our brief")
    chat.sees("Reading a file needs a model")
    expect(chat.messages.get_by_role("group", name="what’s your company called?")).to_be_visible()
    expect(chat.messages.get_by_role("link", name="brief.txt")).to_be_visible()
    expect(chat.panel).to_contain_text("0 of 12")
