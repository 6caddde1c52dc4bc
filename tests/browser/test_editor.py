import re

import pytest
from playwright.sync_api import expect

from chat.engine.core.parts import Note
from chat.testing import ToolUse
from tests.browser.driver import Chat, sign_in
from tests.support.database import cloned_database
from tests.support.server import Server


@pytest.fixture(scope="module")
def site(django_db_setup, _stand_in):
    """A server of its own, since one test kills it."""
    model = {"ANTHROPIC_API_KEY": _stand_in.api_key, "ANTHROPIC_BASE_URL": _stand_in.url}
    with (
        cloned_database() as url,
        Server(DATABASE_URL=url, DJANGO_SETTINGS_MODULE="tests.browser.settings", **model) as server,
    ):
        yield server.start()


@pytest.fixture
def chat(page, site, claude):
    sign_in(page, site, "staff")
    page.get_by_role("main").get_by_role("button", name="Site editor").click()
    page.wait_for_url("**/c/*/")
    return Chat(page)


def draft(chat, claude, title):
    sections = [{"heading": "Why us", "body": "We are **quick**."}, {"heading": "Contact"}]
    claude.add(ToolUse("save_page", {"title": title, "sections": sections}), f"{title} is drafted.")
    chat.send(f"Draft a page called {title}")
    chat.sees(f"{title} is drafted.")
    chat.is_idle()


def on_that_page(claude, tool, **arguments):
    """A model that knows only what the working memory tells it."""

    def reply(prompt):
        if prompt.results:
            return f"I was told: {prompt.results[0].text[:80]}"
        notes = [part.text for m in prompt.messages for part in m.parts if type(part) is Note]
        memory = [note for note in notes if re.search(r'page \d+ "', note)][-1]
        return ToolUse(tool, {"id": int(re.search(r'page (\d+) "', memory)[1]), **arguments})

    claude.add(reply)


def titles(site):
    return {title for (title,) in site.query("SELECT title FROM editor_page")}


def test_approving_publishes_a_page(chat, site, claude, new_page):
    draft(chat, claude, "Pricing")
    card = chat.page.get_by_role("article", name="Pricing")
    expect(card).to_contain_text("Draft")
    address, visitor = site.url + card.get_by_role("link", name="Pricing").get_attribute("href"), new_page()

    on_that_page(claude, "save_page", state="published")
    chat.send("Publish it")
    expect(chat.card("Publish the page “Pricing”")).to_be_visible()
    assert visitor.goto(address).status == 404
    chat.tap("Publish the page “Pricing”", "Approve")
    chat.sees("I was told: Saved")
    expect(card.last).to_contain_text("Published")
    visitor.goto(address)
    expect(visitor.get_by_role("heading", name="Why us")).to_be_visible()
    chat.is_idle()
    chat.equals_a_reloaded_page()


def test_denying_keeps_the_page_and_tells_the_model_why(chat, site, claude):
    draft(chat, claude, "Team")
    on_that_page(claude, "delete", kind="page")
    chat.send("Delete it")
    question = "Delete the page “Team” and its 2 sections?"
    chat.card(question).get_by_role("textbox", name="Reason").fill("We still need it")
    chat.tap(question, "Deny")
    chat.sees("Denied: We still need it")
    chat.sees("I was told: Not run")
    assert "We still need it" in claude.prompts[-1].results[0].text
    assert "Team" in titles(site)


def test_that_page_is_the_one_touched_last(chat, site, claude):
    draft(chat, claude, "Summer")
    draft(chat, claude, "Winter")
    [(summer,)] = site.query("SELECT id FROM editor_page WHERE title = 'Summer'")
    claude.add(ToolUse("read", {"kind": "page", "id": summer}), "It has two sections.")
    chat.send("What is on Summer?")
    on_that_page(claude, "delete", kind="page")
    chat.reply("It has two sections.", "Delete that page")
    chat.tap("Delete the page “Summer”", "Approve")
    chat.sees("Deleted the page “Summer”")
    chat.sees("I was told: Deleted.")
    assert titles(site) & {"Summer", "Winter"} == {"Winter"}


def test_an_approval_left_open_outlasts_a_restart(chat, site, claude):
    draft(chat, claude, "Offers")
    on_that_page(claude, "delete", kind="page")
    chat.send("Delete that page")
    expect(chat.card("Delete the page “Offers”")).to_be_visible()
    chat.is_idle()
    site.kill()
    site.start()
    assert "Offers" in titles(site)
    chat.tap("Delete the page “Offers”", "Approve")
    chat.sees("I was told: Deleted.")
    assert "Offers" not in titles(site)
