"""Offers, receipts and Undo, as a person meets them."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat

QUESTIONS = [
    {"key": "firm", "label": "Company name", "question": "What is your company’s name?"},
    {"key": "budget", "type": "money", "question": "What is your monthly budget?"},
    {"key": "start", "type": "date", "question": "When do you start?"},
]
FIRM, BUDGET, START = (question["question"] for question in QUESTIONS)


@pytest.fixture(scope="module")
def slug(guided_site):
    file = guided_site.folder / "typed.json"
    file.write_text(json.dumps({"slug": "typed", "title": "Typed", "questions": QUESTIONS}))
    guided_site.call("import_journey", file)
    return "typed"


def values(server, slug, chat):
    exported = json.loads(server.call("export_answers", slug, "--format", "json"))
    [answers] = [interview["answers"] for interview in exported if interview["id"] == chat.id]
    return {key: answer["value"] for key, answer in answers.items()}


@pytest.mark.parametrize("has_scripts", [True, False], ids=["live", "without-javascript"])
def test_a_person_takes_an_offer_and_undoes_an_answer(new_page, guided_site, slug, audit, has_scripts):
    chat = Chat.start_journey(new_page(java_script_enabled=has_scripts, **PHONE), guided_site, slug)
    chat.reply(FIRM, "who is this?")
    chat.sees("I’m a program")
    chat.reply(FIRM, "We are called Birch Ltd")
    expect(chat.button("Birch Ltd")).to_be_visible()
    if has_scripts:
        audit(chat.page)
    chat.button("Birch Ltd").click()
    chat.reply(BUDGET, "$900")
    chat.sees(START)
    expect(chat.button("Undo").last).to_have_accessible_description("Budget: $900")
    chat.button("Undo").last.click()
    chat.reply("That’s undone.", "$24k a year")
    chat.button("$2,000 a month ($24,000 a year)").click()
    expect(chat.card(START)).to_be_visible()

    expect(chat.button("Undo")).to_have_count(2)
    assert values(guided_site, slug, chat) == {
        "firm": "Birch Ltd",
        "budget": {"amount": "2000", "currency": "USD"},
    }
    if has_scripts:
        chat.is_idle()
        chat.equals_a_reloaded_page()
        audit(chat.page)


# At any hour, one of these is on another day than the server.
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_today_is_the_day_where_the_browser_is(new_page, guided_site, slug, zone):
    first = datetime.now(ZoneInfo(zone)).date().isoformat()
    chat = Chat.start_journey(new_page(timezone_id=zone), guided_site, slug)
    for question, typed in [(FIRM, "Birch"), (BUDGET, "900"), (START, "today")]:
        chat.reply(question, typed)
    chat.sees("That’s everything.")

    assert (
        first <= values(guided_site, slug, chat)["start"] <= datetime.now(ZoneInfo(zone)).date().isoformat()
    )
