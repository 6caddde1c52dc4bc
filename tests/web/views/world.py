"""One owner's conversations, in the states that routes need. Each is made when a route first names it."""

import uuid
from functools import cached_property

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from chat import conversations
from chat.editor.models import Image, MenuItem, Page, Post
from chat.engine.access.visitors import Visitor
from chat.engine.commands import branches, starting
from chat.engine.commands.turns import answer_card
from chat.interview.definitions.publishing import create_draft
from chat.interview.invitations.checking import Person
from chat.interview.invitations.inviting import invite as invite_people
from chat.interview.invitations.tables import read_table
from chat.interview.models import Interview, Invitee, Journey, Logo, Mailing, Picture, Role
from chat.interview.respondent import admission
from chat.interview.respondent.commands import confirm, start_interview
from chat.interview.respondent.devices.commands import create_link
from chat.interview.respondent.mail.commands import offer_token
from chat.interview.workspace.people.invitations import invite
from chat.models import Conversation, Token
from chat.testing import HttpError, ToolUse
from journey.accounts import first_admin
from tests.engine.files.samples import upload
from tests.interview.forms import picture
from tests.support.sheets import ask
from tests.support.talk import Talk, form, publish_journey

SECRET = "marzipan"  # In every conversation, and nowhere else.
CARD = ToolUse("askUser", {"question": "Which?", "options": [{"label": "This"}, {"label": "That"}]})


def give_roles(journey):
    """Gives each user whose first name is a role that role."""
    for user in User.objects.filter(first_name__in=Role.values):
        journey.members.get_or_create(user=user, role=user.first_name)
    return journey


class World:
    """`"{chat}".format_map(world)` gives the id of `world.chat`."""

    def __init__(self, loop, claude, owner):
        self.loop, self.claude, self.owner = loop, claude, owner

    def __getitem__(self, name):
        value = getattr(self, name)
        return value.id if isinstance(value, Talk) else value

    def new_chat(self, *replies):
        """A guest cannot start the assistant, but can own a chat with any agent that lets them."""
        starter = self.owner.visitor if self.owner.user.is_authenticated else Visitor(self._lender)
        conversation = starting.start_conversation(starter, agent_name="assistant")
        if not self.owner.user.is_authenticated:
            Conversation.objects.filter(pk=conversation.pk).update(user=None)
            conversation.claims.create(guest=self.owner.visitor.guest)
        talk = Talk(self.loop, self.owner.visitor, conversation)
        for reply in replies:
            self.claude.add(reply)
            talk.say(f"I like {SECRET}")
        return talk

    def new_interview(self, *answers):
        talk = Talk(self.loop, self.owner.visitor, start_interview(self.owner.visitor, version=self.version))
        for answer in answers:
            self.claude.add(HttpError(401))  # Guided mode then records the answer, with no script to write.
            talk.say(answer)
        return talk

    @cached_property
    def waiting_interview(self):
        talk = self.new_interview()
        Interview.objects.filter(pk=talk.id).update(journey=None)
        return talk

    @cached_property
    def _lender(self):
        return User.objects.get_or_create(username="lender")[0]

    @cached_property
    def chat(self):
        return self.new_chat(f"So you like {SECRET}.")

    @property
    def prompt(self):
        return self.chat.conversation.messages.get(role="user").pk

    @property
    def reply(self):
        return self.chat.conversation.messages.filter(role="assistant").earliest("pk").pk

    @cached_property
    def old_reply(self):
        branches.regenerate(self.owner.visitor, self.chat.id, message_id=self.reply)
        self.claude.add("Noted.")
        self.chat.run()
        return self.reply

    @cached_property
    def working_chat(self):
        talk = self.new_chat()
        talk.send(f"I like {SECRET}")
        return talk

    @cached_property
    def chat_with_file(self):
        talk = self.new_chat()
        talk.send("", files=[upload(data=SECRET.encode())])
        return talk

    @property
    def file(self):
        return self.chat_with_file.conversation.attachments.get().pk

    @cached_property
    def failed_chat(self):
        return self.new_chat(HttpError(400))

    @cached_property
    def asking_chat(self):
        return self.new_chat(CARD)

    @cached_property
    def approving_chat(self):
        talk = self.new_chat(CARD)
        asked = {"state": "approval-requested", "approval": {"summary": "Go?", "target": ""}}
        talk.conversation.calls.update(call_id="gated", interactive=False, **asked)
        message = talk.conversation.messages.get(role="assistant")
        talk.conversation.messages.filter(pk=message.pk).update(
            content=[{**message.content[0], "id": "gated"}]
        )
        return talk

    @cached_property
    def questioning_chat(self):
        asked = {"message": "Sure?", "schema": {"properties": {"sure": {"type": "boolean"}}}}
        calls = self.approving_chat.conversation.calls
        calls.update(state="input-available", approval=None, questions=[asked])
        return self.approving_chat

    @cached_property
    def handed_over(self):
        talk = self.new_chat(f"So you like {SECRET}.")
        talk.chat.hand_to_staff()
        return talk

    @cached_property
    def taken(self):
        taker = User.objects.filter(first_name="Taker").last()
        Conversation.objects.filter(pk=self.handed_over.id).update(staff=taker)
        return self.handed_over

    @cached_property
    def chat_link(self):
        return conversations.start("assistant").link()

    @property
    def card(self):
        return self.asking_chat.cards[0].call_id

    @cached_property
    def version(self):
        version = publish_journey(
            {"key": "food", "question": "What do you like?"},
            {"key": "more", "question": "Anything else?", "required": False},
            report={"title": "Plan", "sections": [{"title": "Idea"}]},
        )
        give_roles(version.journey)
        return version

    @property
    def journey(self):
        return self.version.journey.slug

    @property
    def journey_id(self):
        return self.interview.conversation.interview.journey_id

    @cached_property
    def unused_journey(self):
        return give_roles(create_draft({"title": "Unused"})).slug

    @cached_property
    def colleague(self):
        return self.version.journey.members.create(user=self._lender, role="viewer").pk

    @cached_property
    def invitation(self):
        inviter = User.objects.create(username=uuid.uuid4().hex)
        self.version.journey.members.create(user=inviter, role="owner")
        return invite(inviter, self.version.journey, email="new@example.org", role="editor")[1]

    @cached_property
    def filled_in(self):
        Interview.objects.filter(pk=self.interview.id).update(entered_by="Somebody")
        return self.interview

    @cached_property
    def personal_link(self):
        return admission.create_link(self.version.journey, label="A client", prefill={}, expires_at=None)

    @cached_property
    def invitee(self):
        invite_people(
            Mailing(journey=self.version.journey), [Person("ana@example.org", "", "", {})], by_mail=False
        )
        return Invitee.objects.get()

    @property
    def stop_token(self):
        return self.invitee.address.token

    @cached_property
    def unsent_list(self):
        return self.version.journey.mailings.create(table=read_table(b"ben@example.org")).pk

    @cached_property
    def copy_token(self):
        token = offer_token(self.interview.conversation.interview, "ana@example.org")
        Journey.objects.update(mails_copies=True)
        return token

    @cached_property
    def logo(self):
        Logo.objects.get_or_create(journey=self.version.journey, media_type="image/png", data=b"png")
        Journey.objects.update(logo_digest="abc")
        return "abc"

    @cached_property
    def delivery(self):
        self.version.journey.webhooks.create(url="http://127.0.0.1:1/")
        return self.new_report().conversation.interview.deliveries.latest("pk").pk

    @cached_property
    def interview(self):
        return self.new_interview(SECRET)

    @property
    def open_question(self):
        return self.interview and "food"

    @cached_property
    def theme(self):
        analysis = self.version.journey.analyses.create(question="food", state="on")
        finding = analysis.findings.create(interview_id=self.interview.id, outcome="read")
        return finding.evidence.create(label=analysis.labels.create(name="Sweets"), quote=SECRET).label_id

    @cached_property
    def with_entry(self):
        pets = ask("pets", "group", repeat={}, questions=[ask("photo", "file", image=picture("tan"))])
        version = publish_journey(pets, slug="pets")
        give_roles(version.journey)
        talk = Talk(self.loop, self.owner.visitor, start_interview(self.owner.visitor, version=version))
        self.claude.add(HttpError(401), HttpError(401))
        talk.tap("Yes")
        files = [SimpleUploadedFile("pet.txt", SECRET.encode())]
        answer_card(talk.visitor, talk.id, call_id=talk.cards[0].call_id, data=form(), files=files)
        talk.run()
        self.claude.reset()
        return talk

    @property
    def answer_file(self):
        return self.with_entry.conversation.attachments.get().pk

    @property
    def picture(self):
        return self.with_entry and Picture.objects.get().digest

    @cached_property
    def review(self):
        return self.new_interview(SECRET, "Tea")

    @property
    def revision(self):
        return self.review.conversation.interview.revision

    def new_report(self, **fields):
        talk = self.new_interview(SECRET, "Tea")
        confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)
        talk.conversation.interview.reports.update(**fields)
        return talk

    @cached_property
    def report(self):
        return self.new_report(status="done", sections=[{"title": "Idea", "text": f"More {SECRET}"}])

    @cached_property
    def failed_report(self):
        return self.new_report(status="failed")

    @cached_property
    def device_link(self):
        return create_link(self.owner.visitor, self.interview.id)

    @cached_property
    def first_admin_link(self):
        User.objects.filter(is_superuser=True).delete()
        return first_admin.issue_link()

    @cached_property
    def username(self):
        return User.objects.create_user(f"member-{User.objects.count()}", password="a password").username

    def new_entry(self, model, state):
        picture = Image.objects.create(title="A jar", alt="A jar", media_type="image/png", data=b"png")
        fields = {"image": picture} if model is Post else {}
        return model.objects.create(title=state, slug=uuid.uuid4().hex, state=state, **fields)

    @cached_property
    def public_page(self):
        return self.new_entry(Page, "published")

    @cached_property
    def draft_page(self):
        return self.new_entry(Page, "draft")

    @cached_property
    def public_post(self):
        return self.new_entry(Post, "published")

    @cached_property
    def draft_post(self):
        return self.new_entry(Post, "draft")

    @cached_property
    def token(self):
        return Token.objects.create(user=User.objects.get(username=self.username), digest=uuid.uuid4().hex).pk

    @cached_property
    def menu_item(self):
        return MenuItem.objects.create(label="Posts")
