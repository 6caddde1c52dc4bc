import json
from itertools import pairwise

from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat
from tests.support.interviewer import interviewer
from tests.support.server import wait_for


def complete(chat, *, industry, customer):
    chat.reply("what’s your company called?", "Acme Freight")
    chat.sees("What’s your website’s address?")
    chat.button("Skip").click()
    chat.reply("what do you sell?", "Route planning for delivery fleets")
    chat.tap("Which best describes your business?", "B2B SaaS")
    chat.tap("What industry are you in?", industry)
    chat.tap("Who is your ideal customer?", customer)
    pricing = chat.card("How do you charge?")
    pricing.get_by_text("Other").click()
    pricing.get_by_role("textbox").fill("Per van")
    pricing.get_by_role("textbox").press("Enter")
    chat.tap("What’s your monthly ad budget?", "$1,000–$5,000")
    channels = chat.card("Where do you advertise today?")
    channels.get_by_role("checkbox", name="Google Ads").check()
    channels.get_by_role("checkbox", name="YouTube").check()
    channels.get_by_role("button", name="Done").click()
    chat.reply("Who are your main competitors?", "Spreadsheets, mostly")
    chat.tap("What matters most right now?", "Generate leads")
    chat.tap("When would you like to launch?", "Right away")
    expect(chat.page.locator("#review")).to_contain_text("Acme Freight")
    chat.page.get_by_role("button", name="Confirm").click()
    chat.sees("Your answers are in.")


def check_export(server, chat, *, industry, customer):
    exported = json.loads(server.call("export_answers", "onboarding", "--format", "json"))
    [interview] = [interview for interview in exported if interview["id"] == chat.id]
    assert interview["status"] == "completed"
    assert interview["answers"]["websiteUrl"] == {"state": "skipped", "value": None, "said": ""}
    assert interview["answers"]["monthlyAdBudget"]["said"] == "$1,000–$5,000"
    assert {key: answer["value"] for key, answer in interview["answers"].items()} == {
        "companyName": "Acme Freight",
        "websiteUrl": None,
        "productDescription": "Route planning for delivery fleets",
        "businessModel": "B2B SaaS",
        "industry": industry,
        "idealCustomer": customer,
        "pricingModel": {"other": "Per van"},
        "monthlyAdBudget": {"min": "1000", "max": "5000", "currency": "USD"},
        "marketingChannels": ["Google Ads", "YouTube"],
        "competitors": "Spreadsheets, mostly",
        "primaryGoal": "Generate leads",
        "timeline": "Right away",
    }


def test_a_guest_completes_the_interview_through_the_sdk(page, site, claude):
    claude.add(interviewer)
    chat = Chat.start_journey(page, site)
    chat.sees("what’s your company called?")
    assert claude.requests == []

    complete(chat, industry="Logistics", customer="Manufacturing")

    expect(page.get_by_text("Guided mode")).to_have_count(0)
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "12")
    chat.sees("Download as Markdown")
    chat.equals_a_reloaded_page()
    check_export(site, chat, industry="Logistics", customer="Manufacturing")
    *turns, _report = claude.requests
    assert len(turns) == 11  # One a turn, and none for the greeting or the review.
    for earlier, later in pairwise(turns):
        assert json.dumps(later["messages"]).startswith(json.dumps(earlier["messages"])[:-1])


def test_a_guest_completes_the_interview_in_guided_mode_on_a_phone(new_page, guided_site):
    chat = Chat.start_journey(new_page(**PHONE), guided_site)
    expect(chat.page.get_by_text("Guided mode")).to_be_visible()

    complete(chat, industry="Retail", customer="Enterprises")

    chat.sees("A report needs an AI model")
    check_export(guided_site, chat, industry="Retail", customer="Enterprises")


def test_a_guest_completes_the_interview_without_javascript(new_page, site, claude):
    claude.add(interviewer)
    chat = Chat.start_journey(new_page(java_script_enabled=False), site)

    complete(chat, industry="Logistics", customer="Manufacturing")
    wait_for(lambda: "Download as Markdown" in chat.page.reload().text(), "the report")

    check_export(site, chat, industry="Logistics", customer="Manufacturing")
