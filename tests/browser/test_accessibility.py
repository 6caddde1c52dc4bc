"""axe-core on a respondent's pages, and an interview with no pointer."""

import json

import pytest
from playwright.sync_api import expect

from chat.testing import HttpError, Thinking, Turn
from tests.browser.driver import PHONE, Chat
from tests.support.interviewer import interviewer

QUESTIONS = [
    {"key": "name", "question": "Your name?"},
    {"key": "kind", "type": "choice", "question": "Kind?", "options": ["Shop", "Cafe"]},
    {"key": "days", "type": "choice", "question": "Days?", "options": ["Mon", "Tue"], "multi": True},
    {"key": "town", "type": "choice", "question": "Town?", "options": ["Oslo", "Rome"]},
    {"key": "site", "type": "url", "question": "Site?", "required": False},
]


@pytest.fixture(scope="module")
def slug(site):
    report = {"title": "Plan", "sections": [{"title": "Next steps", "instructions": "Two."}]}
    journey = {
        "slug": "access",
        "title": "Access",
        "consent": "We keep it.",
        "accent": "#ffd400",
        "files": True,
    }
    file = site.folder / "access.json"
    file.write_text(json.dumps({**journey, "pace": "quick", "report": report, "questions": QUESTIONS}))
    site.call("import_journey", file)
    return "access"


class Keys:
    def __init__(self, page):
        self.page = page

    def reach(self, target):
        expect(target).to_be_visible()
        for _ in range(40):
            if target.evaluate("(element) => element === document.activeElement"):
                return
            # Past the end of the page, Tab goes into the browser's own controls.
            is_behind = target.evaluate(
                "(element) => document.activeElement.compareDocumentPosition(element) & 2"
            )
            self.page.keyboard.press("Shift+Tab" if is_behind else "Tab")
        raise AssertionError(f"Tab does not reach {target}")

    def press(self, target, key="Enter"):
        self.reach(target)
        self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(f"{text}\n")


@pytest.mark.parametrize("screen", [PHONE, {}], ids=["phone", "desktop"])
def test_an_interview_is_completed_by_keyboard_alone_and_no_page_of_it_breaks_wcag(
    new_page, site, claude, slug, audit, screen
):
    claude.add(interviewer)
    page = new_page(**screen)
    keys, chat = Keys(page), Chat(page)
    page.goto(f"{site.url}/j/{slug}/")
    audit(page)
    keys.press(page.get_by_role("checkbox"), "Space")
    keys.press(chat.button("Start"))

    keys.reach(chat.box)
    keys.type("Acme")
    expect(chat.card("Kind?")).to_be_visible()
    audit(page)
    keys.press(chat.button("Cafe"))
    expect(chat.card("Days?")).to_be_focused()
    keys.press(page.get_by_role("checkbox", name="Tue"), "Space")
    audit(page)
    keys.press(chat.button("Done"))
    expect(chat.card("Town?")).to_be_focused()
    keys.press(chat.card("Town?").get_by_text("Other"))
    keys.reach(page.get_by_role("textbox", name="Your own answer"))
    keys.type("Bergen")
    keys.press(chat.button("Skip"))

    keys.press(page.locator("#review").get_by_role("link", name="Edit").first)
    expect(page.get_by_role("dialog")).to_be_visible()
    audit(page)
    page.keyboard.press("Escape")
    audit(page)
    keys.press(page.get_by_role("button", name="Confirm"))
    chat.sees("Download as Markdown")
    audit(page)

    expect(chat.panel).to_contain_text("Bergen")
    if screen:
        keys.press(page.locator("[popovertarget=drawer]").first)
        audit(page)


def test_the_other_pages_that_a_respondent_can_meet_break_no_wcag_rule(page, site, claude, audit):
    claude.add(Turn(Thinking(), "| A | B |\n| - | - |\n| [1](https://example.org) | `2` |"), HttpError(400))
    chat = Chat.start_journey(page, site)
    chat.send("What is this for?")
    chat.reply("B", "Acme")
    expect(chat.button("Retry")).to_be_visible()
    audit(page)

    own = [
        f"/c/{chat.id}/{path}/" for path in ["links", "forget", "erase", "report", "answers/businessModel"]
    ]
    for path in ["/", "/j/onboarding/", *own, "/nowhere/", "/continue/expired/", "/accounts/login/"]:
        page.goto(site.url + path)
        audit(page)
