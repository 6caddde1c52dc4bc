"""The conversation page, in a person's terms."""

from django.contrib.auth.hashers import PBKDF2PasswordHasher
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


class Chat:
    def __init__(self, page):
        self.page = page
        self.box = page.get_by_role("textbox", name="Message")
        self.messages = page.locator("#messages")
        self.panel = page.locator("#panel")

    @classmethod
    def start_journey(cls, page, server, slug="onboarding"):
        page.goto(f"{server.url}/j/{slug}/")
        page.get_by_role("button", name="Start").click()
        page.wait_for_url("**/c/*/")
        return cls(page)

    @classmethod
    def start_assistant(cls, page, server):
        sign_in(page, server)
        page.get_by_role("button", name="Assistant").click()
        page.wait_for_url("**/c/*/")
        return cls(page)

    @property
    def id(self):
        return self.page.url.split("/c/")[1].split("/")[0]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, question):
        return self.page.get_by_role("group", name=question)

    def sees(self, text):
        expect(self.page.locator("#scroller")).to_contain_text(text)

    def is_idle(self):
        expect(self.page.locator(".working")).to_have_count(0)

    def send(self, text):
        self.box.fill(text)
        self.button("Send").click()
        expect(self.box).to_have_value("")

    def reply(self, question, text):
        self.sees(question)
        self.is_idle()
        self.send(text)

    def tap(self, question, label):
        self.card(question).get_by_role("button", name=label).click()
        expect(self.card(question)).to_have_count(0)

    def equals_a_reloaded_page(self):
        live = self._contents(self.page)
        reloaded = self.page.context.new_page()
        reloaded.goto(self.page.url)
        assert live == self._contents(reloaded)
        reloaded.close()

    @staticmethod
    def _contents(page):
        return page.evaluate(
            """() => [...document.querySelectorAll("#scroller, #panel, #header, #stop")].map((region) => {
                const copy = region.cloneNode(true);
                for (const node of copy.querySelectorAll("[name^=csrf], noscript")) node.remove();
                return copy.innerHTML
                    .replace(/ (data-htmx-powered="[^"]*"|class="")/g, "")
                    .replace(/\\s*(<|>)\\s*/g, "$1");
            })"""
        )


def sign_in(page, server, username="member"):
    """Makes the account if it is new. "staff" is a superuser."""
    server.query(
        """INSERT INTO auth_user (username, password, is_superuser, is_staff, is_active,
            first_name, last_name, email, date_joined)
        VALUES (%s, %s, %s, %s, true, '', '', '', now()) ON CONFLICT DO NOTHING""",
        username,
        PBKDF2PasswordHasher().encode("a password", "salt", iterations=1),
        username == "staff",
        username == "staff",
    )
    page.goto(f"{server.url}/accounts/login/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill("a password")
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{server.url}/")
