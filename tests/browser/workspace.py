"""Drives the workspace with the mouse and the keyboard, by the names that a person sees."""

from playwright.sync_api import expect


class Workspace:
    def __init__(self, page, audit):
        self.page, self.audit = page, audit

    def press(self, name, role="button"):
        """For a button or a link that leads to another page."""
        with self.page.expect_navigation():
            self.page.get_by_role(role, name=name, exact=True).click()

    def open(self, name):
        self.press(name, "link")

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def saved(self):
        expect(self.page.locator("#saving")).to_have_text("Saved")

    def add(self, type_name, words=""):
        self.field("What to add").select_option(type_name)
        self.press("Add")
        if words:
            expect(self.page.locator("#settings :focus")).to_be_visible()
            self.page.keyboard.insert_text(words)

    def choose(self, title):
        with self.page.expect_navigation():
            self.page.locator("#outline a", has_text=title).click()

    def show_when(self, subject, test, value):
        self.page.get_by_role("button", name="Add a condition").first.click()
        self.field("Which answer").last.select_option(subject)
        self.saved()
        self.field("Test").last.select_option(test)
        self.saved()
        box = self.field("Value").last
        (box.select_option if box.evaluate("box => box.tagName") == "SELECT" else box.fill)(value)

    @property
    def outline(self):
        return self.page.locator("#outline a > span").all_inner_texts()[1:]

    def look(self):
        """Checks the page as it stands: with axe in both schemes, and that it fits a phone."""
        self.audit(self.page)
        size = self.page.viewport_size
        self.page.set_viewport_size({"width": 390, "height": 800})
        assert self.page.evaluate("document.documentElement.scrollWidth") <= 390, self.page.url
        self.page.set_viewport_size(size)
