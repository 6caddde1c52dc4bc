import json

import pytest
from playwright.sync_api import expect

from chat.testing import Hold, Turn
from tests.browser.driver import PHONE, Chat
from tests.interview.questions import BUDGET, KIND, SEATS
from tests.support.browser import chromium_only
from tests.support.interviewer import interviewer, record


@pytest.fixture(scope="module")
def journeys(site, tmp_path_factory):
    report = {
        "title": "Your plan",
        "invitation": "Ready for your plan?",
        "sections": [{"title": "Idea"}, {"title": "Mix", "kind": "split", "of": "budget"}],
    }
    for slug, settings in {
        "quick": {"pace": "quick", "resume": False, "questions": [KIND, BUDGET, SEATS]},
        "plan": {"questions": [BUDGET], "report": report},
    }.items():
        path = tmp_path_factory.mktemp("journey") / "journey.json"
        path.write_text(json.dumps({"slug": slug, "title": slug, **settings}))
        site.call("import_journey", path)


def edit(chat, place, label):
    chat.page.locator(place).get_by_role("link", name=f"Edit {label}").click()
    return chat.page.get_by_role("dialog")


def test_one_sentence_visibly_fills_three_answers_and_saying_so_corrects_one(page, site, claude):
    answers = ("companyName", "Acme"), ("businessModel", "B2B SaaS"), ("monthlyAdBudget", "about 5k a month")
    claude.add(record(*answers, next="websiteUrl", say="Site?"))
    claude.add(record(("monthlyAdBudget", "€8k"), next="websiteUrl", say="Changed. Site?"))
    claude.add(record(next="websiteUrl", say="Done. Site?"))
    chat = Chat.start_journey(page, site)
    chat.send("We're Acme, B2B SaaS, about 5k a month")
    expect(page.locator(".recorded li")).to_have_count(3)
    expect(chat.panel).to_contain_text("3 of 12")
    chat.reply("Site?", "make that €8k")
    chat.button("Change Monthly ad budget to €8,000").click()
    expect(chat.panel).to_contain_text("€8,000")
    chat.sees("Done. Site?")


def test_an_unclear_value_is_asked_about_and_dont_know_is_taken_the_second_time(page, guided_site):
    chat = Chat.start_journey(page, guided_site)
    chat.reply("company called", "no idea")
    chat.reply("a working name is fine", "no idea")
    expect(chat.panel.locator(".unknown")).to_contain_text("Don’t know")
    chat.reply("website", "hello@example.com")
    chat.reply("email address", "Example.com")
    expect(chat.panel).to_contain_text("https://example.com")


def test_quick_pace_conditions_and_edit_on_the_review(page, site, claude, journeys):
    claude.add(interviewer)
    chat = Chat.start_journey(page, site, "quick")
    chat.tap("Kind?", "Retail")
    chat.tap("Budget?", "Over $1,000")
    expect(page.locator("#review")).to_be_visible()
    assert claude.requests == []

    dialog = edit(chat, "#panel", "Budget")
    dialog.get_by_text("Other").click()
    dialog.get_by_role("textbox").fill("$5k or €8k")
    chat.button("Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("€8,000")
    dialog.get_by_role("textbox").fill("$5k")
    chat.button("Save").click()
    expect(page.locator("#review")).to_contain_text("$5,000")

    edit(chat, "#review", "Kind").get_by_label("B2B SaaS").check()
    chat.button("Save").click()
    chat.sees("Seats?")
    expect(chat.panel).to_contain_text("2 of 3")
    page.goto(f"{site.url}/j/quick/")
    expect(page.get_by_role("link", name="Resume")).to_have_count(0)


def test_edit_works_without_javascript(new_page, guided_site):
    chat = Chat.start_journey(new_page(java_script_enabled=False), guided_site)
    chat.reply("company called", "Acme")
    edit(chat, "#panel", "Company name")
    chat.page.get_by_role("textbox", name="company called").fill("Apex")
    chat.button("Save").click()
    expect(chat.panel).to_contain_text("Apex")


def test_resume_continue_elsewhere_revoke_and_forget(page, new_page, guided_site):
    chat = Chat.start_journey(page, guided_site)
    chat.reply("company called", "Acme")
    page.goto(f"{guided_site.url}/j/onboarding/")
    page.get_by_role("link", name="Resume").click()
    page.get_by_role("link", name="Continue on another device").click()
    chat.button("Make a link").click()

    phone = Chat(new_page(**PHONE))
    phone.page.goto(page.get_by_role("textbox", name="Link").input_value())
    phone.button("Continue on this device").click()
    phone.reply("website", "acme.com")
    expect(chat.panel).to_contain_text("acme.com")

    chat.button("Turn off all links").click()
    expect(page.get_by_role("dialog")).to_contain_text("The links are off")
    assert phone.page.reload().status == 404

    address = page.url
    page.get_by_role("dialog").get_by_role("link", name="Close").click()
    page.get_by_role("link", name="Finish and forget").click()
    chat.button("Forget it").click()
    expect(chat.button("Start")).to_be_visible()
    assert page.goto(address).status == 404


@chromium_only("Playwright cannot show a page as printed.")
def test_the_report_streams_in_prints_downloads_goes_stale_and_is_rebuilt(page, site, claude, journeys):
    hold = Hold()
    shares = [
        {"label": "Search", "percent": 75, "why": "Intent."},
        {"label": "Social", "percent": 25, "why": "Reach."},
    ]
    split = json.dumps({"text": "Two channels.", "shares": shares})
    claude.add(
        Turn('{"section_1": {"text": "Be **bold**."}, "section_2": {', hold, split[1:] + "}"), interviewer
    )
    chat = Chat.start_journey(page, site, "plan")
    chat.tap("Budget?", "Over $1,000")
    chat.sees("Ready for your plan?")
    page.get_by_role("button", name="Confirm").click()

    chat.sees("Writing section 2 of 2")
    expect(page.locator("#report h3")).to_have_text(["Idea"])
    hold.release()
    chat.sees("75% · Over $750")
    track, bar = (rect.bounding_box()["width"] for rect in page.locator(".split rect").all()[:2])
    assert bar / track == pytest.approx(0.75, abs=0.01)
    chat.equals_a_reloaded_page()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as Markdown").click()
    assert "| Search | 75 | Over $750 | Intent. |" in download.value.path().read_text()

    dialog = edit(chat, "#panel", "Budget")
    dialog.get_by_text("Other").click()
    dialog.get_by_role("textbox").fill("$2,000")
    chat.button("Save").click()
    chat.sees("Out of date")
    chat.button("Rebuild").click()
    chat.sees("70% · $1,400")

    page.get_by_role("link", name="Print").click()
    expect(page.get_by_role("heading", name="Your plan")).to_be_visible()
    page.emulate_media(media="print")
    expect(chat.button("Print")).to_be_hidden()
    expect(page.locator(".answers")).to_contain_text("$2,000")
