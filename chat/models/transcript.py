from functools import cached_property

from django.db import models
from django.db.models import Q

from chat.engine.core.calls import Approval, Call, Cause, Entity, Progress, Question, ToolState
from chat.engine.core.model import Usage
from chat.engine.core.parts import File, Part, Text, load_parts
from chat.models.conversations import Conversation
from chat.models.fields import JSONText
from chat.models.runs import Run
from chat.models.spending import Charge


class Message(models.Model):
    """One turn of the model's transcript. What it says changes only when it is redacted."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages")
    # Messages are only ever deleted all together, so the database need not walk the chain.
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="children")
    depth = models.PositiveIntegerField()
    current = models.BooleanField(default=True)  # On the branch that the person sees.
    role = models.CharField(max_length=9, choices=[("user", "user"), ("assistant", "assistant")])
    from_person = models.BooleanField(default=False)  # It holds their words or answer to a card, or an event.
    content = JSONText()
    text = models.TextField(blank=True)  # What a person can read of `content`, for search.
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="messages")
    model = models.CharField(max_length=200, blank=True)
    stop_reason = models.CharField(max_length=16, blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    charge = models.ForeignKey(
        Charge, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    settings = JSONText(default=dict)
    seconds = models.FloatField(default=0)
    first_token_seconds = models.FloatField(null=True)
    epoch = models.PositiveIntegerField()
    revision = models.PositiveBigIntegerField()  # When it, or one of its calls, last changed.
    created_at = models.DateTimeField(auto_now_add=True)

    known_calls: "list[ToolCall] | None" = None  # See `transcript.reading`.

    class Meta:
        indexes = [models.Index(fields=["conversation", "revision"])]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "depth"], condition=Q(current=True), name="one_current_branch"
            )
        ]

    def __str__(self) -> str:
        return f"{self.role} {self.depth}"

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return load_parts(self.content)

    @property
    def has_calls(self) -> bool:
        return any(part["kind"] == "tool-call" for part in self.content)

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens)


class ToolCall(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="calls", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="calls")
    call_id = models.CharField(max_length=128)
    name = models.TextField()
    input = JSONText()  # Validated, and for a card as it is shown.
    state = models.CharField(max_length=20, choices=[(s.value, s.value) for s in ToolState])
    interactive = models.BooleanField()
    private = models.BooleanField(default=False, db_default=False)
    output = JSONText()
    cause = models.CharField(max_length=16, blank=True)
    approval = JSONText(default=None)
    for_model = JSONText(default=None)
    entities = JSONText(default=list)
    files = JSONText(default=list)  # `File` parts that came with the result.
    questions = JSONText(default=list)  # What the tool asked the person while it ran.
    progress = JSONText(default=None)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["conversation", "call_id"], name="one_call_per_id")]

    def __str__(self) -> str:
        return self.name

    def as_call(self) -> Call:
        return Call(
            id=self.call_id,
            name=self.name,
            input=self.input,
            state=ToolState(self.state),
            interactive=self.interactive,
            started=self.started_at is not None,
            output=self.output,
            cause=Cause(self.cause) if self.cause else None,
            approval=Approval(**self.approval) if self.approval else None,
            for_model=self.for_model,
            entities=[Entity(**fields) for fields in self.entities],
            files=[File(**fields) for fields in self.files],
            questions=[Question(**fields) for fields in self.questions],
            progress=Progress(**self.progress) if self.progress else None,
            private=self.private,
        )


class Summary(models.Model):
    """Replaces a branch, up to and including one message, in what the model is sent. Pages are unchanged."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="summaries")
    through = models.ForeignKey(Message, models.CASCADE, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text[:50]


class Input(models.Model):
    """What a person sent. It waits here until the runner adds it to a message."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="inputs", db_index=False)
    key = models.CharField(max_length=64)
    text = models.TextField()
    files = models.JSONField(default=list)  # `File` parts.
    depth = models.PositiveIntegerField()  # The conversation's length when it was sent.
    queued = models.BooleanField(default=False)  # Sent during a run.
    private = models.BooleanField(default=False, db_default=False)
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="inputs")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["conversation"], condition=Q(message=None), name="waiting_inputs")]
        constraints = [models.UniqueConstraint(fields=["conversation", "key"], name="one_input_per_key")]

    def __str__(self) -> str:
        return self.text[:50]

    @property
    def attached(self) -> tuple[Part, ...]:
        return load_parts(self.files)

    @property
    def parts(self) -> tuple[Part, ...]:
        return (*self.attached, Text(self.text, private=self.private)) if self.text else self.attached
