"""Follows docs/operators/tutorial.md in Chromium, and saves its pictures in docs/images.

Usage: .venv/bin/python bin/screenshots.py

The server starts from an empty data folder, with no model. Each step must use the tutorial's next label
or text to type, so this fails if the tutorial, the steps and the product do not all agree.
"""

import re
import sys
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.browser.driver import Chat  # noqa: E402
from tests.browser.workspace import Workspace  # noqa: E402
from tests.support.browser import NO_CHROMIUM, PATIENCE_MILLISECONDS, find_chromium  # noqa: E402
from tests.support.server import Server  # noqa: E402

TUTORIAL = ROOT / "docs/operators/tutorial.md"
IMAGES = ROOT / "docs/images"
WINDOW = {"viewport": {"width": 1200, "height": 780}, "locale": "en-GB", "reduced_motion": "reduce"}


class Tutorial:
    """The tutorial's labels in bold, texts to type and pictures, to be used up in order."""

    def __init__(self):
        prose = re.sub(r"```.*?```", "", TUTORIAL.read_text(), flags=re.S)
        found = re.findall(r"\*\*(.+?)\*\*|`(.+?)`|images/(\S+\.png)", prose)
        self.left = ["".join(groups) for groups in found]

    def __call__(self, words):
        written = self.left.pop(0) if self.left else None
        if written != words:
            sys.exit(f"The next step uses {words!r}, but the tutorial has {written!r}.")
        return words

    def picture(self, page, name):
        page.mouse.move(0, 0)
        shot = Image.open(BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
        shot.quantize(256, dither=Image.Dither.NONE).save(IMAGES / self(name), optimize=True)


def make_an_account(says, desk, server):
    desk.page.goto(server.wait_for_output(r"Create the first admin.*: (\S+)")[1])
    desk.page.get_by_label(says("Username")).fill(says("manager"))
    for label in ["Password", "Password confirmation"]:
        desk.page.get_by_label(re.compile(rf"^\s*{says(label)}:?\s*$")).fill("a long way round")
    desk.press(says("Create admin"))


def build(says, desk):
    page = desk.page
    desk.open(says("New journey"))
    template = page.get_by_role("button", name=says("New patient"))
    says.picture(page, "templates.png")
    with page.expect_navigation():
        template.click()
    desk.choose(says("Are you allergic to any of these?"))
    desk.field("What to add").select_option(says("Choice"))
    desk.press(says("Add"))
    desk.field(says("Question")).fill(says("When can you come in?"))
    desk.field(f"{says('Options')} 1").click()
    page.keyboard.type(f"{says('Mornings')}\n{says('Afternoons')}")
    expect(page.locator("#preview .chip")).to_have_text(["Mornings", "Afternoons"])
    expect(page.locator("#saving")).to_have_text(says("Saved"))
    page.evaluate("scrollTo(0, 0)")
    says.picture(page, "build.png")


def publish(says, desk):
    """Returns the public link."""
    desk.open(says("Publish…"))
    desk.press(says("Publish"))
    link = desk.field(says("Public link")).input_value()
    says.picture(desk.page, "share.png")
    return link


def answer(says, chat, link):
    page = chat.page
    page.goto(link)
    page.get_by_role("checkbox").check()
    chat.button(says("Start")).click()
    expect(page.get_by_placeholder(says("Type a message…"))).to_be_visible()
    chat.reply("What is your full name?", says("Test Patient"))
    chat.reply("What is your date of birth?", says("4 March 1980"))
    chat.reply("What number can we reach you on?", says("+44 20 7946 0958"))
    chat.reply("What would you like help with?", says("My knee hurts when I climb the stairs."))
    chat.tap("Are you in pain?", says("Yes"))
    chat.tap("How bad is the pain today?", says("4"))
    chat.tap("Do you take any medicines?", says("No"))
    chat.card("Are you allergic").get_by_role("checkbox", name=says("Latex")).check()
    chat.tap("Are you allergic", says("Done"))
    option = chat.card("When can you come in?").get_by_role("button", name=says("Mornings"))
    expect(option).to_be_visible()
    chat.is_idle()
    says.picture(page, "interview.png")
    option.click()
    chat.button(says("Confirm answers")).click()
    chat.sees("We will go through your answers")


def read(says, desk):
    desk.open(says("Inbox"))
    with desk.page.expect_navigation():
        desk.page.locator("tbody th a").click()
    for value in ["Test Patient", "1980", "7946", "My knee hurts", "Latex", "Mornings"]:
        expect(desk.page.locator(".answer .value", has_text=value)).to_be_visible()
    says.picture(desk.page, "answer.png")


def try_the_demo(says, desk, server):
    server.run("demo")
    desk.open(says("Journeys"))
    desk.open(says("Demo with generated answers: how was your visit?"))
    desk.open(says("Findings"))
    says.picture(desk.page, "findings.png")
    server.run("demo", says(" --remove").strip())


def main():
    says = Tutorial()
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with Server(DATABASE_URL=None, ANTHROPIC_API_KEY="") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(playwright) or sys.exit(NO_CHROMIUM)
        )
        server.start()
        desk = Workspace(browser.new_page(**WINDOW), audit=None)
        make_an_account(says, desk, server)
        build(says, desk)
        link = publish(says, desk)
        answer(says, Chat(browser.new_page(**WINDOW)), link)
        read(says, desk)
        try_the_demo(says, desk, server)
    if says.left:
        sys.exit(f"No step uses these from the tutorial: {says.left}")


if __name__ == "__main__":
    main()
