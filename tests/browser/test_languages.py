"""An interview in Arabic on a phone, a switch of language, and the page that translates a journey."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat


def both(english, arabic):
    return {"en": english, "ar": arabic}


FILE = {
    "format": 2,
    "slug": "arabic",
    "title": both("New patient", "مريض جديد"),
    "name": both("Palm Clinic", "عيادة النخيل"),
    "greeting": both("Welcome.", "أهلًا بك."),
    "questions": [
        {"key": "age", "type": "number", "max": 120, "question": both("How old are you?", "كم عمرك؟")},
        {
            "key": "sleep",
            "type": "choice",
            "question": both("How do you sleep?", "كيف نومك؟"),
            "options": [both("Well", "جيد"), both("Badly", "سيئ")],
        },
        {"key": "pain", "type": "scale", "min": 1, "max": 5, "question": both("Your pain?", "ما شدة الألم؟")},
        {"key": "day", "type": "date", "question": both("Which day suits you?", "أي يوم يناسبك؟")},
        {"key": "fee", "type": "money", "currency": "EUR", "question": both("Your budget?", "ما ميزانيتك؟")},
    ],
}


@pytest.fixture(scope="module")
def address(guided_site):
    file = guided_site.folder / "arabic.json"
    file.write_text(json.dumps(FILE))
    guided_site.call("import_journey", file)
    return f"{guided_site.url}/j/arabic/"


def latin_words(page):
    """Those that are shown or spoken, other than names."""
    spoken = page.eval_on_selector_all(
        "[aria-label], [placeholder]", "all => all.map(one => one.ariaLabel ?? one.placeholder).join(' ')"
    )
    found = re.findall("[A-Za-z]{2,}", f"{page.locator('body').inner_text()} {spoken}")
    return set(found) - {"English", "Markdown", "JSON", "EUR"}


def test_an_arabic_interview_is_right_to_left_and_has_no_english(new_page, guided_site, address, audit):
    page = new_page(locale="ar-EG", **PHONE)
    page.goto(address)
    assert latin_words(page) == set()
    audit(page)
    page.locator("form .primary").click()
    chat = Chat(page)
    composer = page.locator("#composer textarea")
    for question, typed in [
        ("كم عمرك؟", "٣٠٠"),
        ("120", "٤٢"),
        ("كيف نومك؟", "سيئ"),
        ("ما شدة الألم؟", "٣"),
        ("أي يوم يناسبك؟", "2027-03-04"),
        ("ما ميزانيتك؟", "٥٠٠"),
    ]:
        expect(page.locator("#messages")).to_contain_text(question)
        chat.is_idle()
        assert latin_words(page) == set()
        if typed == "سيئ":
            audit(page)
        composer.fill(typed)
        composer.press("Enter")
    expect(page.locator("#review")).to_be_visible()
    audit(page)
    assert page.evaluate("document.dir == 'rtl' && document.documentElement.scrollWidth <= innerWidth")
    page.locator("[data-confirms] button").click()
    expect(page.locator("#finished")).to_be_visible()
    assert latin_words(page) == set()
    [exported] = [
        one
        for one in json.loads(guided_site.call("export_answers", "arabic", "--format", "json"))
        if one["id"] == chat.id
    ]
    values = [answer["value"] for answer in exported["answers"].values()]
    assert values == [42, "Badly", 3, "2027-03-04", {"amount": "500", "currency": "EUR"}]


def test_a_switch_changes_the_whole_page_in_every_tab_and_keeps_the_draft(new_page, address, audit):
    page = new_page()
    page.goto(f"{address}?lang=ar")
    page.get_by_role("link", name="English").click()
    page.get_by_role("button", name="Start").click()
    chat = Chat(page)
    chat.reply("How old are you?", "42")
    expect(chat.card("How do you sleep?")).to_be_visible()
    other = page.context.new_page()
    other.goto(page.url)
    page.get_by_text("Other", exact=True).click()
    page.get_by_label("Your own answer").fill("in fits")
    page.locator("#composer textarea").fill("half a thought")
    chat.button("Language").click()
    audit(page)
    chat.button("العربية").click()
    for tab in (page, other):
        expect(tab.locator("html")).to_have_attribute("dir", "rtl")
        expect(tab.get_by_role("button", name="سيئ")).to_be_visible()
    expect(page.locator("#composer textarea")).to_have_value("half a thought")
    expect(page.locator("[name=other]")).to_have_value("in fits")
    expect(page.locator("#panel")).to_contain_text("42")
