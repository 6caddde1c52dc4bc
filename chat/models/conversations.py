import hashlib
import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from chat.engine.core.model import ToolSpec
from chat.models.fields import JSONText

if TYPE_CHECKING:
    from chat.models.runs import Run
    from chat.models.transcript import Input, Message

MAX_KEY_LENGTH = 200


class Setup(models.Model):
    """Instructions and tool definitions. Fixed per conversation, because Claude binds thinking to them."""

    digest = models.CharField(primary_key=True, max_length=64)
    instructions = models.TextField()
    tools = JSONText()

    def __str__(self) -> str:
        return self.digest[:12]

    @staticmethod
    def store(instructions: str, specs: Sequence[ToolSpec]) -> "Setup":
        tools = [asdict(spec) for spec in specs]
        digest = hashlib.sha256(json.dumps([instructions, tools]).encode()).hexdigest()
        setup = Setup(digest=digest, instructions=instructions, tools=tools)
        Setup.objects.bulk_create([setup], ignore_conflicts=True)
        return setup

    @staticmethod
    @lru_cache(256)
    def load(digest: str) -> "Setup":
        """Returns the setup with this hash. Cached, since rows are immutable."""
        return Setup.objects.get(pk=digest)

    @property
    def specs(self) -> list[ToolSpec]:
        return [ToolSpec(**tool) for tool in self.tools]


class Titling(models.TextChoices):
    """Progress towards a generated title, while a chat's first words stand in for one."""

    WANTED = "wanted"
    REQUESTED = "requested"


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    agent = models.CharField(max_length=64, db_index=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="conversations"
    )
    key = models.CharField(max_length=MAX_KEY_LENGTH, blank=True)  # The project's own name for it.
    title = models.CharField(max_length=200, blank=True)
    titling = models.CharField(max_length=9, blank=True, choices=Titling)
    network = models.CharField(max_length=64, blank=True)  # A keyed hash of where a guest started it.
    options = JSONText(default=dict)
    # Active wherever its words are made or read. Blank means the site's.
    language = models.CharField(max_length=35, blank=True)
    time_zone = models.CharField(max_length=64, blank=True)
    archived = models.BooleanField(default=False)
    setup = models.ForeignKey(Setup, models.PROTECT, related_name="+")
    last_run = models.OneToOneField("Run", models.SET_NULL, null=True, blank=True, related_name="+")
    # The number of messages on the current branch, and so the depth of the next one.
    length = models.PositiveIntegerField(default=0)
    # Thinking from an earlier epoch is not sent to the model.
    epoch = models.PositiveIntegerField(default=0)
    # By id, the files that are no longer sent: each one's name, and the run that left it out.
    files_left_out = models.JSONField(default=dict, blank=True)
    has_waiting_posts = models.BooleanField(default=False)  # Saves each step a query.
    # From then until it is handed back, the model is paused. `staff` is who has taken it.
    handed_over_at = models.DateTimeField(null=True, blank=True)
    handover_reason = models.TextField(blank=True)
    staff = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # Counts transactions. An open page asks for whatever changed after the revision that it shows.
    revision = models.PositiveBigIntegerField(default=0)
    rewound_revision = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    known_waiting: "list[Input] | None" = None  # See `transcript.reading`.
    is_in_own_turn = False  # See `runs.own_turns`.

    class Meta:
        permissions = [("take_conversation", "Can take a conversation that is handed to staff")]
        constraints = [
            models.UniqueConstraint(fields=["agent", "key"], condition=~Q(key=""), name="one_chat_per_key")
        ]
        indexes = [
            models.Index(fields=["handed_over_at"], condition=~Q(handed_over_at=None), name="with_staff")
        ]

    def __str__(self) -> str:
        return self.title or _("New chat")

    def get_absolute_url(self) -> str:
        return reverse("chat:conversation", args=[self.pk])

    @cached_property
    def known_messages(self) -> "dict[int, Message]":
        """Holds the messages of the current branch that this instance has read or written, by depth."""
        return {}

    @property
    def active_run(self) -> "Run | None":
        return self.last_run if self.last_run and not self.last_run.ending else None

    @property
    def is_mid_turn(self) -> bool:
        return self.is_in_own_turn or self.active_run is not None

    @property
    def files_just_left_out(self) -> list[str]:
        return [file["name"] for file in self.files_left_out.values() if file["run"] == self.last_run_id]


class Claim(models.Model):
    """A browser's right to a conversation that has no user."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="claims")
    guest = models.CharField(max_length=64, db_index=True)  # A hash of the guest cookie.
    was_signed_in = models.BooleanField(db_default=False)  # Then it was a colleague's, and no guest's.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "guest"], name="one_claim_per_guest")]

    def __str__(self) -> str:
        return self.guest[:12]
