from playwright.sync_api import expect

from tests.browser.driver import sign_in
from tests.browser.workspace import Workspace
from tests.support.analyst import analyst

FILL = """
from tests.interview.analysis.conftest import STORIES, answer, publish
publish(question="How was your visit?")
for story in [*STORIES, "Nowhere to park, so I was late. The price was a shock too", "A long wait, again"]:
    answer(story)"""


def test_an_operator_finds_splits_and_merges_themes_and_has_interviews_tagged(page, site, claude, audit):
    site.run("shell", "--command", FILL)
    claude.add(analyst)
    desk, names = Workspace(page, audit), page.locator(".theme h3")
    sign_in(page, site, "staff")
    page.goto(f"{site.url}/manage/test/findings/")
    desk.open("Themes and phrases")
    expect(page.get_by_text("Estimated cost")).to_be_visible()
    desk.look()
    desk.press("Find themes")
    expect(names).to_contain_text(["Long waits", "Kind staff"], timeout=30_000)
    desk.look()

    page.get_by_role("link", name="Read and edit").first.click()
    desk.look()
    desk.press("Split…")
    desk.press("Split")
    expect(names.filter(has_text="At the desk")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("Up to date")).to_be_visible(timeout=30_000)
    page.get_by_role("region", name="At the desk").get_by_role("link", name="Read and edit").click()
    desk.field("Move its answers to").select_option("Long waits")
    desk.press("Merge…")
    desk.press("Merge")
    page.get_by_role("region", name="Long waits").get_by_role("link", name="Show in the inbox").click()
    expect(page.get_by_role("heading", name="2 interviews")).to_be_visible()

    desk.open("Findings")
    desk.look()
    desk.open("Summaries and tags")
    desk.field("Name").fill("Delay")
    desk.field("When it applies").fill("They had to wait")
    desk.press("Save the tag")
    desk.press("Turn on summaries")
    expect(page.get_by_text("Up to date")).to_be_visible(timeout=30_000)
    desk.look()
    desk.open("3 interviews")
    expect(page.locator("td.summary .badge")).to_have_text(["Delay"] * 3)
    desk.look()
    page.locator("tbody th a").first.click()
    expect(page.get_by_role("heading", name="Summary Made by AI")).to_be_visible()
    desk.look()
