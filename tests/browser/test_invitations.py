"""An operator invites a list, and an invitee answers and asks for a copy."""

import re

from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat, sign_in
from tests.browser.workspace import Workspace
from tests.support.server import wait_for

JOURNEY = """{"format": 2, "slug": "visit", "title": "Before your visit", "name": "Harbour Clinic",
"accent": "#7a1fa2",
"questions": [{"key": "born", "label": "Date of birth", "type": "date", "question": "When were you born?"},
{"key": "town", "question": "Which town do you live in?"}]}"""
ROWS = """Spring patients

E-mail;Name;Date of birth
ana@example.org;Ana;03/04/1990
ben@example;Ben;05/06/1985
ANA@example.org;Ana;03/04/1990
"""


def test_a_list_is_invited_and_an_invitee_answers(new_page, start_server, mailbox, audit):
    server = start_server(DJANGO_SETTINGS_MODULE="tests.browser.settings", JOURNEY_SMTP_URL=mailbox.url)
    (file := server.folder / "visit.json").write_text(JOURNEY)
    server.run("import_journey", file)
    page = new_page()
    desk = Workspace(page, audit)
    sign_in(page, server, "staff")
    page.goto(f"{server.url}/manage/visit/settings/")
    desk.field("Offer to email people a copy of their answers").check()
    page.get_by_role("button", name="Save").first.click()
    desk.open("Invite")
    desk.open("Invite people")
    desk.look()
    page.get_by_label("Or paste its rows").fill(ROWS)
    desk.press("Check the list")
    expect(page.get_by_role("list", name="Bad rows")).to_contain_text("Row 5 ben@example")
    expect(page.get_by_role("list", name="Duplicates")).to_contain_text("Row 4 has the same address")
    desk.field("Your message").fill("It takes a minute.")
    desk.look()
    page.get_by_label("The month").check()
    desk.press("Update the preview")
    expect(page.locator(".letter")).to_contain_text("It takes a minute.")
    desk.press("Send 1 invitation")

    invitation = wait_for(lambda: mailbox.received)[0][1].get_body(["plain"]).get_content()
    phone = Chat(new_page(**PHONE))
    phone.page.goto(re.search(r"http\S+/for/\S+", invitation)[0])
    phone.button("Start").click()
    phone.reply("Which town do you live in?", "Oslo")
    phone.page.get_by_role("button", name="Confirm answers").click()
    phone.page.get_by_role("link", name="Email me a copy").click()
    expect(phone.page.get_by_label("Your email address")).to_have_value("ana@example.org")
    audit(phone.page)
    phone.button("Send the email").click()
    copy = wait_for(lambda: mailbox.received[1:])[0][1].get_body(["plain"]).get_content()
    assert "Oslo" in copy and "March" in copy

    page.reload()
    expect(page.get_by_role("row").last).to_contain_text("Completed")
    desk.look()
