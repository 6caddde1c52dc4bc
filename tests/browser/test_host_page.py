import uuid

import pytest
from playwright.sync_api import expect

from chat.testing import ToolUse
from tests.browser.driver import PHONE, Chat, sign_in
from tests.conversations.desk import CARD
from tests.support.database import cloned_database
from tests.support.server import Server


@pytest.fixture(scope="module")
def host(django_db_setup, _stand_in):
    env = {"ANTHROPIC_API_KEY": _stand_in.api_key, "ANTHROPIC_BASE_URL": _stand_in.url}
    with (
        cloned_database() as url,
        Server(DATABASE_URL=url, DJANGO_SETTINGS_MODULE="tests.browser.host_settings", **env) as server,
    ):
        yield server.start()


def open_host(page, host):
    page.goto(f"{host.url}/host/{uuid.uuid4().hex}/")
    return page.frame_locator(".journey-panel")


def say(frame, text):
    frame.get_by_role("textbox", name="Message").fill(text)
    frame.get_by_role("button", name="Send").click()


def test_two_chats_share_a_page_and_leave_its_styles_htmx_and_policy_alone(page, host, claude):
    panel, popover = open_host(page, host), page.frame_locator(".journey-popover iframe")
    claude.add(CARD, "From the launcher.", "From the panel.")
    say(panel, "Hi")
    expect(panel.locator(".card")).to_contain_text("Which?")

    page.get_by_role("button", name="Help").click()
    popover.get_by_role("button", name="Start").click()
    say(popover, "Hello")
    expect(popover.locator("main")).to_contain_text("From the launcher.")
    popover.get_by_role("textbox", name="Message").press("Escape")
    expect(page.get_by_role("button", name="Help")).to_be_focused()

    expect(panel.locator(".card")).not_to_have_css("color", "rgb(200, 0, 0)")
    panel.get_by_role("button", name="This").click()
    expect(panel.locator("main")).to_contain_text("From the panel.")
    page.get_by_role("button", name="Check stock").click()
    expect(page.locator("#messages")).to_have_text("In stock.")
    expect(page.locator("#messages")).to_have_css("border-top-width", "0px")
    expect(page.locator(".journey-launcher")).to_have_css("position", "fixed")

    page.reload()
    page.get_by_role("button", name="Help").click()
    expect(popover.locator("main")).to_contain_text("From the launcher.")
    expect(panel.locator("main")).not_to_contain_text("From the launcher.")


def test_a_panel_works_without_javascript(new_page, host, claude):
    panel = open_host(new_page(java_script_enabled=False), host)
    claude.add("Hello.")
    say(panel, "Hi")

    expect(panel.locator("main")).to_contain_text("Hello.")


def test_a_handover_is_live_on_both_sides_and_accessible(new_page, host, claude, audit):
    guest, staff = Chat(new_page(**PHONE)), Chat(new_page())
    sign_in(staff.page, host, "staff")
    staff.page.get_by_role("link", name="Staff").click()
    guest.page.goto(host.url)
    guest.page.get_by_role("button", name="Desk").click()
    claude.add("Hello.", ToolUse("hand_to_staff", {"reason": "A broken jar."}))
    guest.send("Hi")
    guest.reply("Hello.", "A person, please")
    guest.sees("Waiting for a member of staff")

    link = staff.page.get_by_role("link", name="A broken jar.")
    expect(link).to_be_visible()
    audit(staff.page)
    link.click()
    staff.button("Take this chat").click()
    staff.send("A new one is coming.")
    guest.sees("A new one is coming.")
    guest.send("Thank you")
    staff.sees("Thank you")

    expect(guest.button("Regenerate")).to_have_count(0)
    for side in (guest, staff):
        side.equals_a_reloaded_page()
        audit(side.page)
