"""The base class for agents, and the context that their tools and hooks receive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.utils.functional import Promise
from pydantic import BaseModel

from chat.engine.core.agent import BaseAgent
from chat.engine.core.calls import Progress
from chat.engine.core.parts import Part
from chat.engine.core.running import Running
from chat.engine.core.steps import Said
from chat.engine.core.text import clean
from chat.engine.core.tools import HostedTool, Tool, ToolSource
from chat.engine.spending.caps import Cap, caps_for_owner
from chat.models import Attachment, Conversation

Slot = Literal["brand", "header", "footer", "panel"]

MAX_PROGRESS_LENGTH = 200


@dataclass
class Context:
    """The conversation and its agent, as passed to tools and hooks.

    In a hook or a database tool, the conversation's row is locked.
    """

    conversation: Conversation
    agent: "Agent"
    running: Running | None = None  # For a tool that runs outside any transaction.

    @property
    def is_stopped(self) -> bool:
        """Whether nobody waits for this tool any more: after Stop, its timeout or a shutdown."""
        return self.running is not None and self.running.is_over

    def report_progress(self, text: str = "", done: float | None = None, total: float | None = None) -> None:
        """Shows how far the tool has got. It does not block. In a database tool it does nothing."""
        if self.running:
            fraction = min(max(0.0, done / total), 1.0) if done is not None and total else None
            self.running.report(Progress(clean(str(text)[:MAX_PROGRESS_LENGTH]), fraction))

    @property
    def user(self) -> Any:
        """The owner, or None for a guest."""
        return self.conversation.user

    @property
    def options(self) -> Any:
        """An instance of the agent's `Options`."""
        return self.agent.Options.model_validate(self.conversation.options, by_name=True)

    def attachments(self) -> list[Attachment]:
        """Returns the conversation's files, oldest first. Each has `name`, `media_type` and `read()`."""
        return list(self.conversation.attachments.order_by("created_at"))


class Agent(BaseAgent[Context]):
    """The base class for agents.

    Subclass it, and list the subclass in `JOURNEY_AGENTS`. One instance serves every conversation.
    """

    class Options(BaseModel):
        """The options that a conversation starts with. They are validated then, and stored with it."""

    name: str = ""
    model: str = ""  # An id or an alias. Blank means `JOURNEY_MODEL`.
    # Whether `POST /new/<name>/` starts it. The interviewer has a start page instead.
    is_offered: bool = True
    # Whether someone who is not signed in can start it. Their chat moves to their account when they are.
    admits_guests: bool = False
    title: str | Promise = ""
    description: str | Promise = ""
    # Whether the person can regenerate a reply, edit a message, and clear or delete the conversation.
    branching: bool = True
    # Off for an agent that reads untrusted text: a link that it writes could carry data out with one click.
    outside_links: bool = True
    # Templates for parts of the page. They are rendered again whenever the conversation changes.
    slots: Mapping[Slot, str] = {}
    stylesheets: Sequence[str] = ()  # Static files for those templates and for its cards.
    scripts: Sequence[str] = ()  # The same, as JavaScript modules.
    home_template: str = "chat/offer.html"  # How the home page offers it.
    admin_template: str = ""  # Shown to staff beside the transcript, with `slot_context`.
    companions: Sequence[str] = ()  # Dotted paths of agents that are loaded with it, as if listed too.

    def may_start(self, user: Any) -> bool:
        return bool(user.is_authenticated) or self.admits_guests

    def takes_files(self, context: Context) -> bool:
        """Whether the person can attach images, PDFs and text files."""
        return False

    def is_private(self, context: Context, said: Said) -> bool:
        """Whether a message that is being sent must be kept, with its files, from every model for good.

        Here, `said.crossed` means that it is sent during a run, or from a page that is out of date.
        """
        return False

    def needs_model(self, context: Context, said: Sequence[Said]) -> bool:
        """Whether the turn that is due may call a model. `said` is the messages that it will read.

        If not, `before_step` sets `step.reply`, and the turn is taken at once, with no run and no queue.
        """
        return True

    def get_instructions(self, options: Any) -> str:
        """Returns the model's instructions.

        They are read once, when a conversation starts, so put whatever changes later in a step's notes.
        """
        return self.instructions

    def get_tools(self, options: Any) -> Sequence[Tool | ToolSource | HostedTool]:
        """Returns the tools that a new conversation is offered: some of `tools`, and perhaps `web_search`."""
        return self.tools

    def on_start(self, context: Context) -> Sequence[Part]:
        """Returns the opening turn, if there is one: text and calls to cards, shown with no model call."""
        return ()

    def recap(self, context: Context) -> str:
        """Returns facts that the model must keep, word for word, when older turns are summarised."""
        return ""

    def get_answers(self, context: Context) -> Sequence[tuple[str, str]]:
        """Returns what the talk has settled, as labels and values, for the end of its download."""
        return []

    def caps(self, context: Context) -> list[Cap]:
        """Returns the spending caps that the agent's model calls count against."""
        return caps_for_owner(context.conversation)

    def slot_context(self, context: Context) -> dict[str, Any]:
        return {}
