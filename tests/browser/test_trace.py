from playwright.sync_api import expect

from chat.testing import HttpError
from tests.browser.driver import Chat, sign_in


def test_staff_watch_the_trace_fill_in_beside_the_chat(page, site, claude):
    claude.add(HttpError(529), "Hello there.")
    sign_in(page, site, "staff")
    page.get_by_role("button", name="Assistant").click()
    page.wait_for_url("**/c/*/")
    chat = Chat(page)
    chat.button("Trace").click()
    trace = page.get_by_role("complementary", name="Trace")
    expect(trace).to_contain_text("Nothing has run yet.")
    chat.send("Hello")
    expect(trace).to_contain_text("first token")
    expect(trace).to_contain_text("retried after")
