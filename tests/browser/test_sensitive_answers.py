"""An operator builds a probe, a private question and an alert, and a person on a phone meets them."""

import json

from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat, sign_in
from tests.browser.workspace import Workspace

QUESTIONS = [
    {"key": "pain", "type": "scale", "question": "How bad is the pain?", "min": 0, "max": 10},
    {"key": "policy", "question": "What is your insurance number?"},
]


def test_from_the_builder_to_the_inbox(new_page, guided_site, audit):
    file = guided_site.folder / "careful.json"
    file.write_text(json.dumps({"slug": "careful", "title": "New patient", "questions": QUESTIONS}))
    guided_site.call("import_journey", file)
    desk = Workspace(page := new_page(), audit)
    sign_in(page, guided_site, "staff")
    page.goto(f"{guided_site.url}/manage/careful/build/")
    page.get_by_label("Follow up on the answer").check()
    desk.field("Your own follow-ups 1").fill("What were you doing when it began?")
    desk.saved()
    desk.look()
    desk.choose("insurance number")
    page.get_by_text("More settings").click()
    desk.field("Private").check()
    desk.saved()
    desk.add("Alert", "Please call **112** if it gets worse.")
    desk.field("Name").fill("Severe pain")
    desk.show_when("Pain", "is at least", "9")
    desk.saved()
    desk.look()
    page.goto(f"{guided_site.url}/manage/careful/build/publish/")
    desk.press("Publish")

    chat = Chat.start_journey(new_page(**PHONE), guided_site, "careful")
    chat.tap("How bad is the pain?", "9")
    chat.sees("Please call 112 if it gets worse.")
    chat.reply("What were you doing when it began?", "Lifting a box at work")
    chat.sees("Private: no AI sees this answer.")
    audit(chat.page)
    chat.send("AB123456")
    expect(chat.page.locator("#review .follow-up")).to_contain_text("Lifting a box at work")
    chat.sees("That’s everything.")
    chat.is_idle()
    chat.equals_a_reloaded_page()
    audit(chat.page)

    page.goto(f"{guided_site.url}/manage/careful/inbox/")
    expect(page.locator("tbody")).to_contain_text("Alert")
    desk.look()
    danger = page.locator("tbody").get_by_text("Alert").evaluate("badge => getComputedStyle(badge).color")
    page.goto(f"{guided_site.url}/manage/careful/inbox/{chat.id}/")
    expect(page.get_by_text("Alert: Severe pain")).to_be_visible()
    expect(page.locator(".answer.follow-up")).to_contain_text("Lifting a box at work")
    desk.look()
    expect(page.get_by_text("Alert: Severe pain")).to_have_css("color", danger)
    page.emulate_media(media="print")
    expect(page.get_by_text("Alert: Severe pain")).to_be_visible()
