import pytest
from django.contrib.auth.models import Permission
from django.test import override_settings

from chat.editor.models import Image, MenuItem, Page, Post
from chat.interview.respondent.commands import confirm
from chat.testing import ToolUse, Turn
from tests.engine.files.samples import image


class Site:
    """Something of each kind, both public and not. In a tool's input, "@draft" is that row's id."""

    def __init__(self):
        self.shown, self.hidden = (
            Image.objects.create(title=title, alt=alt, media_type="image/png", data=image())
            for title, alt in [("Oven", "A brick oven"), ("Van", "A green van")]
        )
        self.public = Page.objects.create(title="Pricing", slug="pricing", state="published")
        self.loaves = self.public.sections.create(heading="Loaves", body="We bake daily.", image=self.shown)
        self.cakes = self.public.sections.create(position=2, heading="Cakes", body="To order.")
        self.draft = Page.objects.create(title="Delivery", slug="delivery")
        self.areas = self.draft.sections.create(heading="Areas", body="The old town.", image=self.hidden)
        self.archived = Page.objects.create(title="Easter", slug="easter", state="archived")
        self.news = Post.objects.create(title="We are open", slug="open", state="published", body="Come in.")
        self.idea = Post.objects.create(title="Rye is coming", slug="rye", body="Baking trials go on.")
        for position, page in enumerate([self.public, self.draft, self.archived, None]):
            MenuItem.objects.create(position=position, label=f"To {page or 'news'}", page=page)

    def fill(self, value):
        if isinstance(value, dict):
            return {name: self.fill(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.fill(each) for each in value]
        return getattr(self, value[1:]).pk if isinstance(value, str) and value.startswith("@") else value


@pytest.fixture
def site(transactional_db):
    return Site()


@pytest.fixture
def staff(member):
    member.is_staff = True
    member.save()
    member.user_permissions.set(
        Permission.objects.filter(content_type__app_label__in=["editor", "interview"])
    )
    return member


@pytest.fixture
def talk(staff, start_chat, claude):
    claude.add(lambda prompt: "Noted.")
    return start_chat("editor")


@pytest.fixture
def use(talk, claude, site):
    """Has the model make one call."""

    def use(tool, /, **arguments):
        claude.add(Turn(ToolUse(tool, site.fill(arguments))))
        talk.say("Please.")

    return use


@pytest.fixture
def told(claude):
    """The result that the model was last given."""
    return lambda: claude.prompts[-1].results[-1]


@pytest.fixture
def interview(start_journey):
    def finish(*answers, confirmed=True):
        talk = start_journey(
            *(
                {"key": f"q{n}", "question": f"Question {n}?", "type": "long_text"}
                for n in range(len(answers))
            )
        )
        with override_settings(JOURNEY_PROVIDERS={}):  # Guided mode needs no script.
            for answer in answers:
                talk.say(answer)
        if confirmed:
            confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)
        return talk.conversation.interview

    return finish
